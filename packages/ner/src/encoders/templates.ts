// Which features a token has. A feature is a name, such as "word-1=in" or "suffix=son".
// Joining strings is slow, so a name is kept in two parts: its template, such as "suffix=", and its value.
import type { Tokens } from "@backtag/corpus";
import { affixesOf, shapeOf } from "@backtag/crf";
import { BRANCHES, clusterFinder, shapeFinder } from "../vocabulary.js";
import type { EncoderContext } from "./encoder.js";
import { Memo } from "./memo.js";

/** A token's features look at the words in these places. */
const PLACES = ["-2", "-1", "", "+1", "+2"];
const [WORDS, SHAPES] = ["word", "shape"].map((name) => PLACES.map((place) => `${name}${place}=`));
const PATTERNS = [1, 2, 3, 4, 5, 6].map((number) => `pattern${number}=`);
const [BEFORE, OWN, AFTER] = [1, 2, 3];
/** Stands for the words beyond a sentence's ends. */
const EDGE = "<edge>";

/** Calls `found` with the features of each token `t` of a sentence, a few at a time. */
export type Templates<Feature> = (sentence: Tokens, found: (features: Feature[], t: number) => void) => void;

/** Turns a feature's name into what the caller needs, such as its row, or gives undefined to skip the feature. */
export type Identify<Feature> = (template: string, value: string) => Feature | undefined;

/** The features that depend on one word alone. They are computed once for each word. */
interface WordFeatures<Feature> {
  word: string;
  /** What the word gives a token when it stands in each of `PLACES`. */
  byPlace: Feature[][];
  /** Its case hint as the first token of a sentence, and as any other token. */
  hints: Feature[][];
  /** The templates of the two features that pair it with the next word. */
  pairs: [before: string, after: string];
}

export function templatesOf<Feature>(context: EncoderContext, identify: Identify<Feature>): Templates<Feature> {
  const { caseHint, shapePatterns } = context.settings;
  const hintedShapeOf = shapeFinder(context);
  const clusterOf = clusterFinder(context);
  const add = (features: Feature[], template: string, value: string): Feature[] => {
    const feature = identify(template, value);
    if (feature !== undefined) features.push(feature);
    return features;
  };

  const featuresOfWord = (token?: string): WordFeatures<Feature> => {
    const [word, shape] = token === undefined ? [EDGE, EDGE] : [token.toLowerCase(), shapeOf(token)];
    const byPlace = PLACES.map((_, place) => {
      const features = add(add([], WORDS[place], word), SHAPES[place], shape);
      if (place === OWN && token !== undefined) {
        add(features, "", "bias");
        for (const [template, affix] of affixesOf(token)) add(features, template, affix);
      }
      for (let depth = 1; clusterOf && place >= BEFORE && place <= AFTER && depth <= BRANCHES.length; depth++) {
        const cluster = token === undefined ? EDGE : clusterOf(token).slice(0, depth);
        add(features, `cluster${depth}${PLACES[place]}=`, cluster);
        if (place === OWN) add(features, `cluster${depth}${/^\p{Lu}/u.test(token ?? "") ? "X" : "x"}=`, cluster);
      }
      // A list that was pushed to has spare room, which would triple the memo's size. A copy has none.
      return features.slice();
    });
    const hint = caseHint && token !== undefined && hintedShapeOf(token);
    const hints = ["first=", "case="].map((template) => (hint === false ? [] : add([], template, hint).slice()));
    return { word, byPlace, hints, pairs: [`before=${word}|`, `after=${word}|`] };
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
      const features = add([], padded[t + BEFORE].pairs[0], words[t]);
      add(features, ofWords[t].pairs[1], padded[t + AFTER].word);
      if (shapes)
        for (const [i, pattern] of patternsAt(words, shapes, t).entries()) add(features, PATTERNS[i], pattern);
      for (let c = 0; c < columns.length; c++) {
        for (const place of [OWN, BEFORE, AFTER]) {
          add(features, `column${c + 1}${PLACES[place]}=`, columns[c][t + place - OWN] ?? EDGE);
        }
      }
      found(features, t);
    }
  };
}

/** Makes an `Identify` that gives a feature's place in the list of names. */
export function rowFinder(names: readonly string[]): Identify<number> {
  const rows = new Map<string, Map<string, number>>();
  const file = (row: number, cut: number): void => {
    const template = names[row].slice(0, cut);
    if (!rows.has(template)) rows.set(template, new Map());
    rows.get(template)?.set(names[row].slice(cut), row);
  };
  names.forEach((name, row) => {
    if (!name.startsWith("before=") && !name.startsWith("after=")) file(row, name.indexOf("=") + 1);
    // A pair's template includes its first word. Words may hold a bar themselves, so any bar may be the cut.
    else for (let bar = name.indexOf("|"); bar >= 0; bar = name.indexOf("|", bar + 1)) file(row, bar + 1);
  });
  return (template, value) => rows.get(template)?.get(value);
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
  ].map((parts) => parts.join("|"));
}
