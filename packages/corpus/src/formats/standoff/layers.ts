// Which columns of a WebAnno file hold the entities. Its header lists layers, and each feature of a layer is a column.

import { quote } from "../../errors.js";
import type { Row } from "../columns/rows.js";
import type { Draft } from "../draft.js";

export interface Feature {
  /** As in `NamedEntity.value`. */
  name: string;
  column: number;
  /** How likely it is to hold the types of entities. Below 0 it does not. */
  rank: number;
  /** Set if the layer itself is the type, whatever the column says. */
  type?: string;
}

/** The columns of span layers such as `webanno.custom.Entity|identifier|value`. They follow id, offsets and token. */
function featuresOf(layers: string[], rows: Row[]): Feature[] {
  let column = 3;
  return layers.flatMap((declaration) => {
    const [path, ...names] = declaration.split("|");
    const layer = path.slice(path.lastIndexOf(".") + 1);
    const isEntity = /entit|^ner?$/i.test(layer);
    // The other built-in layers are parts of speech, lemmas and the like.
    const isBuiltIn = path.includes("dkpro.") && !isEntity;
    const features = (names.length > 0 ? names : [""]).map((name): Feature => {
      const own = column++;
      const hasTypes = rows.some(({ cells }) => /(^|\|)(?!(true|false|[_*])(\[|\||$))./.test(cells[own] ?? ""));
      const isLink = /^ROLE_|\.|^(identifier|id|comment|notes?)$/i.test(name);
      const isType = /value|label|type|tag|class/i.test(name);
      const rank = isBuiltIn || isLink || !(hasTypes || isType) ? -1 : 2 * Number(isEntity) + Number(isType);
      return { name: `${layer}.${name}`, column: own, rank };
    });
    if (isBuiltIn || features.some(({ rank }) => rank >= 0)) return features;
    return [{ name: layer, column: features[0].column, rank: 0, type: layer }, ...features];
  });
}

/** The feature that `tagColumn` names, or else the only likely one, or else all the layers that are their own types. */
export function chooseFeatures(layers: string[], rows: Row[], draft: Draft): Feature[] {
  const features = featuresOf(layers, rows);
  const wanted = draft.options.tagColumn;
  const isWanted = ({ name, column, rank }: Feature): boolean => {
    if (typeof wanted === "string") return name === wanted || name.split(".").includes(wanted);
    return wanted === undefined
      ? rank >= 0
      : column === (wanted < 0 ? features[features.length - 1].column + 1 + wanted : wanted - 1);
  };
  const candidates = features.filter(isWanted).sort((a, b) => b.rank - a.rank);
  const list = (some: Feature[]): string => some.map(({ name }) => quote(name)).join(", ");
  if (candidates.length === 0 && features.length > 0 && wanted !== undefined) {
    draft.fail(`there is no column ${JSON.stringify(wanted)}: the columns of spans are ${list(features)}`);
  }
  if (features.length === 0 && rows.some(({ cells }) => cells[3])) {
    draft.fail("its rows have annotations, and no #T_SP= line says what they are", rows[0].line);
  }

  const used = candidates.filter(({ column }) => rows.some(({ cells }) => cells[column] !== "_"));
  if (used.length < 2 || wanted !== undefined) return [...used, ...candidates].slice(0, 1);
  if (used.every(({ type }) => type !== undefined)) return used;
  const [best, ...others] = used;
  if (best.rank < 2 || best.rank === others[0].rank) {
    draft.fail(`the entities may be in any of ${list(used)}; choose one with --tag-column`);
  }
  draft.warn(`${list([best])} was read, and not ${list(others)} (--tag-column chooses another)`);
  return [best];
}
