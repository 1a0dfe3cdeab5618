// Checks of options objects. An option that is not understood is an error.
import leven from "leven";
import { describe } from "./checks.js";

/** What to do instead of an option that PyTorch has, by its name in lower case. */
const INSTEAD = new Map([
  ["bidirectional", "BiLstm reads both ways"],
  ["batchfirst", "The batch always comes first"],
  ["mask", "Pass each sequence's length in `lengths`"],
  ["retaingraph", "A graph can always be used again"],
]);

/** Refuses an option that is not `known`, and suggests the nearest spelling. Returns the options. */
export function checkOptions<Options extends object | undefined>(
  caller: string,
  options: Options,
  known: readonly (keyof NonNullable<Options> & string)[],
): Options {
  if (options === undefined) return options;
  const isObject = Object.prototype.toString.call(options) === "[object Object]";
  const unknown = isObject ? Object.keys(options).find((name) => !known.some((one) => one === name)) : undefined;
  if (isObject && unknown === undefined) return options;
  if (unknown !== undefined && (options.constructor?.name ?? "Object") === "Object") {
    throw new Error(`${caller} has no option "${unknown}". ${advice(unknown, known)}`);
  }
  throw new Error(`${caller} takes its options as an object, { ${known.join(", ")} }, not ${describe(options)}`);
}

const plain = (name: string): string => name.toLowerCase().replace(/[-_]/g, "");

/** The known name that `name` looks like a slip for, if there is one. */
export function nearestName(name: string, known: readonly string[]): string | undefined {
  const distance = (other: string): number => leven(plain(name), plain(other));
  const nearest = known.reduce((best, other) => (distance(other) < distance(best) ? other : best));
  return distance(nearest) <= name.length / 3 ? nearest : undefined;
}

function advice(name: string, known: readonly string[]): string {
  const nearest = nearestName(name, known);
  return nearest ? `Did you mean "${nearest}"?` : `${INSTEAD.get(plain(name)) ?? `It has ${known.join(", ")}`}.`;
}

/** For a layer, which cannot do without its sizes. */
export function checkSizes<Options extends object>(
  layer: string,
  options: Options,
  sizes: readonly (keyof Options & string)[],
  others: readonly (keyof Options & string)[],
): Options {
  if (sizes.every((size) => options?.[size] !== undefined)) return checkOptions(layer, options, [...sizes, ...others]);
  const example = `new ${layer}({ ${sizes.map((size, i) => `${size}: ${i + 2}`).join(", ")} })`;
  throw new Error(`${layer} takes its sizes by name, as in ${example}`);
}
