// Which tag may follow which.
import { reshape, type Tensor, tensor } from "@backtag/autograd";

/** In `"bio"` an entity is B I I. In `"bioes"` it is B I E, or S for a single token. */
export type Scheme = "bio" | "bioes";

/** Allowed moves, by tag index. A table that is left out allows every move. */
export interface Rules {
  /** `transitions[from][to]` */
  transitions?: readonly (readonly boolean[])[];
  start?: readonly boolean[];
  end?: readonly boolean[];
}

const PREFIXES = new Map([
  ["bio", "BI"],
  ["bioes", "BIES"],
]);

/** `B-PER` has the prefix B and the type PER. A bare `B` has the empty type. */
function splitTag(tag: string): { prefix: string; type: string } {
  return { prefix: tag[0], type: tag.slice(2) };
}

/** The moves that a scheme allows between these tags. */
export function schemeRules(tags: readonly string[], scheme: Scheme): Rules {
  const prefixes = PREFIXES.get(scheme);
  if (!prefixes) throw new Error(`CRF: scheme must be "bio" or "bioes", not ${JSON.stringify(scheme)}`);
  const invalid = tags.find((tag) => !new RegExp(`^(O$|[${prefixes}]($|-))`).test(tag));
  if (invalid !== undefined) {
    throw new Error(`CRF: "${invalid}" is not a ${scheme} tag: O, or one of ${prefixes}, a hyphen and a type`);
  }
  const mayFollow = (before: string, after: string): boolean => {
    const [from, to] = [splitTag(before), splitTag(after)];
    const isEntityOpen = "BI".includes(from.prefix);
    if ("IE".includes(to.prefix)) return isEntityOpen && from.type === to.type;
    return scheme === "bio" || !isEntityOpen;
  };
  // The start and the end of a sentence behave like O.
  return {
    transitions: tags.map((from) => tags.map((to) => mayFollow(from, to))),
    start: tags.map((tag) => mayFollow("O", tag)),
    end: tags.map((tag) => mayFollow(tag, "O")),
  };
}

/** 0 where every one of `tables` allows a move and -Infinity elsewhere, to be added to scores. Null if none is given. */
export function penalties(name: string, tables: Rules[keyof Rules][], shape: readonly number[]): Tensor | null {
  const given = tables.filter((table) => table !== undefined);
  if (given.length === 0) return null;
  const fits = (part: unknown, axis: number): boolean =>
    axis === shape.length
      ? typeof part === "boolean"
      : Array.isArray(part) && part.length === shape[axis] && part.every((inner) => fits(inner, axis + 1));
  if (!given.every((table) => fits(table, 0)))
    throw new Error(`CRF: allowed.${name} must be ${shape.join(" by ")} booleans`);
  const flat = given.map((table) => table.flat());
  return reshape(tensor(flat[0].map((_, i) => (flat.every((table) => table[i]) ? 0 : -Infinity))), shape);
}
