// Which columns of a WebAnno file hold the entities. Its header lists layers, and each feature of a layer is a column.

import { quote } from "../../errors.js";
import type { Row } from "../columns/rows.js";
import type { Draft } from "../draft.js";

export interface Feature {
  /** As in `NamedEntity.value`. */
  name: string;
  column: number;
  /** Whether it may hold the types of entities. */
  isLikely: boolean;
  /** Set if the layer itself is the type, whatever the column says. */
  type?: string;
}

/** The columns of span layers such as `webanno.custom.Entity|identifier|value`. They follow id, offsets and token. */
function featuresOf(layers: string[], rows: Row[]): Feature[] {
  let column = 3;
  return layers.flatMap((declaration) => {
    const [path, ...names] = declaration.split("|");
    const layer = path.slice(path.lastIndexOf(".") + 1);
    // The other built-in layers are parts of speech, lemmas and the like.
    const isBuiltIn = path.includes("dkpro.") && !/entit|^ner?$/i.test(layer);
    const features = (names.length > 0 ? names : [""]).map((name): Feature => {
      const own = column++;
      const hasTypes = rows.some(({ cells }) => /(^|\|)(?!(true|false|[_*])(\[|\||$))./.test(cells[own] ?? ""));
      const isLink = /^ROLE_|\.|^(identifier|id|comment|notes?)$/i.test(name);
      const isLikely = !isBuiltIn && !isLink && (hasTypes || /value|label|type|tag|class/i.test(name));
      return { name: `${layer}.${name}`, column: own, isLikely };
    });
    if (isBuiltIn || features.some(({ isLikely }) => isLikely)) return features;
    return [{ name: layer, column: features[0].column, isLikely: true, type: layer }, ...features];
  });
}

/** The feature that `tagColumn` names, or else the only likely one, or else all the layers that are their own types. */
export function chooseFeatures(layers: string[], rows: Row[], draft: Draft): Feature[] {
  const features = featuresOf(layers, rows);
  const wanted = draft.options.tagColumn;
  const isWanted = ({ name, column, isLikely }: Feature): boolean => {
    if (typeof wanted === "string") return name === wanted || name.split(".").includes(wanted);
    if (wanted === undefined) return isLikely;
    return column === (wanted < 0 ? features[features.length - 1].column + 1 + wanted : wanted - 1);
  };
  const matching = features.filter(isWanted);
  const candidates = matching.some(({ isLikely }) => isLikely) ? matching.filter(({ isLikely }) => isLikely) : matching;
  const list = (some: Feature[]): string => some.map(({ name }) => quote(name)).join(", ");
  if (candidates.length === 0 && features.length > 0 && wanted !== undefined) {
    draft.fail(`there is no column ${JSON.stringify(wanted)}: the columns of spans are ${list(features)}`);
  }
  if (features.length === 0 && rows.some(({ cells }) => cells[3])) {
    draft.fail("its rows have annotations, and no #T_SP= line says what they are", rows[0].line);
  }

  const used = candidates.filter(({ column }) => rows.some(({ cells }) => cells[column] !== "_"));
  if (used.length === 0) return candidates.slice(0, 1);
  if (used.length === 1 || used.every(({ type }) => type !== undefined)) return used;
  return draft.fail(`the entities may be in any of ${list(used)}; choose one with --tag-column`, rows[0].line);
}
