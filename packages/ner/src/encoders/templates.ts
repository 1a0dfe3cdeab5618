// Which features a token has: the default ones, the hint about case, the groups of like words, the shapes around it,
// and the extra columns.
import { replaceable } from "@backtag/autograd/internal";
import type { Tokens } from "@backtag/corpus";
import { affixesOf, asNeighbour, EDGE, OFFSETS, pairsAt, shapeOf } from "@backtag/crf/internal";
import type { EncoderContext } from "./encoder.js";
import { BRANCHES, clusterFinder, shaper } from "./fields.js";
import { Memo } from "./memo.js";

const [BEFORE, OWN, AFTER] = [-1, 0, 1].map((offset) => OFFSETS.indexOf(offset));

/** Calls `found` with the features of each token `t` of a sentence, a few at a time. */
export type Templates<Feature> = (sentence: Tokens, found: (features: Feature[], t: number) => void) => void;

/** What a word gives, wherever it stands. */
interface Parts<Feature> {
  word: string;
  /** From each of `OFFSETS`. */
  from: Feature[][];
  /** As the first token of a sentence, and as any other. */
  hints: Feature[][];
}

/**
 * `identify` turns a feature's name into what is wanted of it, or leaves it out. Most are identified once a word.
 * If it gives a name's place in a list, `all` is that list.
 */
export function templatesOf<Feature>(
  context: EncoderContext,
  identify: (name: string) => Feature | undefined,
  all?: readonly string[],
): Templates<Feature> {
  const [shape, clusterOf] = [shaper(context), clusterFinder(context)];
  const known = (names: string[]): Feature[] => {
    const features: Feature[] = [];
    for (const name of names) {
      const feature = identify(name);
      if (feature !== undefined) features.push(feature);
    }
    return features;
  };

  const partsOf = (token?: string): Parts<Feature> => {
    const names = asNeighbour(token);
    if (token !== undefined) names[OWN].push("bias", ...affixesOf(token));
    for (let depth = 1; clusterOf && depth <= BRANCHES.length; depth++) {
      const [name, group] = [`cluster${depth}`, token === undefined ? EDGE : clusterOf(token).slice(0, depth)];
      names[OWN].push(`${name}=${group}`, `${name}${/^\p{Lu}/u.test(token ?? "") ? "X" : "x"}=${group}`);
      names[BEFORE].push(`${name}-1=${group}`);
      names[AFTER].push(`${name}+1=${group}`);
    }
    const hint = context.settings.caseHint && token !== undefined ? [shape(token)] : [];
    const hints = ["first", "case"].map((name) => hint.map((value) => `${name}=${value}`));
    // A list that was pushed to has room to spare, which would triple the memo's size.
    const kept = (some: string[]): Feature[] => known(some).slice();
    return { word: token?.toLowerCase() ?? EDGE, from: names.map(kept), hints: hints.map(kept) };
  };
  const [memo, edge] = [new Memo<Parts<Feature>>(), partsOf()];

  return ({ tokens, columns = [] }, found) => {
    const parts = tokens.map((token) => memo.get(token, partsOf));
    const words = parts.map(({ word }) => word);
    const pairs = pairsIn(words, known, all) as Feature[][];
    const shapes = context.settings.shapePatterns && tokens.map(shapeOf);
    for (let t = 0; t < tokens.length; t++) {
      for (let i = 0; i < OFFSETS.length; i++) {
        const at = t + OFFSETS[i];
        found((at >= 0 && at < parts.length ? parts[at] : edge).from[i], t);
      }
      found(parts[t].hints[Math.min(t, 1)], t);
      found(pairs[t], t);
      const names = shapes ? patternsAt(words, shapes, t) : [];
      columns.forEach((column, c) => {
        const [name, before, after] = [`column${c + 1}`, column[t - 1] ?? EDGE, column[t + 1] ?? EDGE];
        names.push(`${name}=${column[t]}`, `${name}-1=${before}`, `${name}+1=${after}`);
      });
      found(known(names), t);
    }
  };
}

/** For each token, the features of the two word pairs that it is in. A twin can make an index of `_all`. */
export const pairsIn = replaceable(
  (words: readonly string[], known: (names: string[]) => unknown[], _all?: readonly string[]): unknown[][] =>
    words.map((_, t) => known(pairsAt(words, t))),
);

/** A name that was never seen may still stand as others did: "in Xx", or "Xx Xx ,". */
function patternsAt(words: readonly string[], shapes: readonly string[], t: number): string[] {
  const [before = EDGE, own, after = EDGE] = [shapes[t - 1], shapes[t], shapes[t + 1]];
  return [
    [before, own, after],
    [before, own],
    [own, after],
    [words[t - 1] ?? EDGE, own],
    [own, words[t + 1] ?? EDGE],
    [own, Math.min(words[t].length, 8), t === 0],
  ].map((parts, i) => `pattern${i + 1}=${parts.join("|")}`);
}
