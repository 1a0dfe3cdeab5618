// Which features a token has. A feature is a name, such as "word-1=in" or "suffix=son".
import type { Tokens } from "@backtag/corpus";
import { affixesOf, shapeOf } from "@backtag/crf";
import { BRANCHES, clusterFinder, shapeFinder } from "../vocabulary.js";
import type { EncoderContext } from "./encoder.js";
import { Memo } from "./memo.js";

/** A token's features look at the words in these places. */
const PLACES = ["-2", "-1", "", "+1", "+2"];
const [BEFORE, OWN, AFTER] = [1, 2, 3];
/** Stands for the words beyond a sentence's ends. */
const EDGE = "<edge>";

/** Calls `found` with the features of each token `t` of a sentence, a few at a time. */
export type Templates<Feature> = (sentence: Tokens, found: (features: Feature[], t: number) => void) => void;

/** The features that depend on one word alone. They are computed once for each word. */
interface WordFeatures<Feature> {
  word: string;
  /** What the word gives a token when it stands in each of `PLACES`. */
  byPlace: Feature[][];
  /** Its case hint as the first token of a sentence, and as any other token. */
  hints: Feature[][];
}

/** `identify` turns a feature's name into what the caller needs, such as its row, or gives undefined to skip it. */
export function templatesOf<Feature>(
  context: EncoderContext,
  identify: (name: string) => Feature | undefined,
): Templates<Feature> {
  const { caseHint, shapePatterns } = context.settings;
  const hintedShapeOf = shapeFinder(context);
  const clusterOf = clusterFinder(context);
  const known = (names: string[]): Feature[] => {
    const features: Feature[] = [];
    for (const name of names) {
      const feature = identify(name);
      if (feature !== undefined) features.push(feature);
    }
    return features;
  };

  const featuresOfWord = (token?: string): WordFeatures<Feature> => {
    const [word, shape] = token === undefined ? [EDGE, EDGE] : [token.toLowerCase(), shapeOf(token)];
    const names = PLACES.map((place) => [`word${place}=${word}`, `shape${place}=${shape}`]);
    if (token !== undefined) names[OWN].push("bias", ...affixesOf(token));
    for (let depth = 1; clusterOf && depth <= BRANCHES.length; depth++) {
      const [name, cluster] = [`cluster${depth}`, token === undefined ? EDGE : clusterOf(token).slice(0, depth)];
      names[OWN].push(`${name}=${cluster}`, `${name}${/^\p{Lu}/u.test(token ?? "") ? "X" : "x"}=${cluster}`);
      names[BEFORE].push(`${name}-1=${cluster}`);
      names[AFTER].push(`${name}+1=${cluster}`);
    }
    const hint = caseHint && token !== undefined ? [hintedShapeOf(token)] : [];
    const hints = ["first", "case"].map((name) => hint.map((value) => `${name}=${value}`));
    // A list that was pushed to has spare room, which would triple the memo's size. A copy has none.
    const compact = (list: string[]): Feature[] => known(list).slice();
    return { word, byPlace: names.map(compact), hints: hints.map(compact) };
  };
  const memo = new Memo<WordFeatures<Feature>>();
  const edge = featuresOfWord();

  return ({ tokens, columns = [] }, found) => {
    const ofWords = tokens.map((token) => memo.get(token, featuresOfWord));
    const padded = [edge, edge, ...ofWords, edge, edge];
    const words = ofWords.map(({ word }) => word);
    const shapes = shapePatterns && tokens.map(shapeOf);
    for (let t = 0; t < tokens.length; t++) {
      for (let place = 0; place < PLACES.length; place++) found(padded[t + place].byPlace[place], t);
      found(ofWords[t].hints[Math.min(t, 1)], t);
      const names = [`before=${padded[t + BEFORE].word}|${words[t]}`, `after=${words[t]}|${padded[t + AFTER].word}`];
      if (shapes) names.push(...patternsAt(words, shapes, t));
      columns.forEach((column, c) => {
        const [name, before, after] = [`column${c + 1}`, column[t - 1] ?? EDGE, column[t + 1] ?? EDGE];
        names.push(`${name}=${column[t]}`, `${name}-1=${before}`, `${name}+1=${after}`);
      });
      found(known(names), t);
    }
  };
}

/** Patterns of shapes and words, such as "in Xx" or "Xx Xx ,". They also fit names that training never saw. */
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
