// Which features a token has. A feature is a name, such as "word-1=in" or "suffix=son".
// Joining strings is slow, so a name is kept in two parts: its template, such as "suffix=", and its value.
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

/** Turns a value into what the caller needs of its feature, such as a row, or gives undefined to skip the feature. */
type Finder<Feature> = (value: string) => Feature | undefined;

/** Makes the `Finder` for the features of one template. */
export type Identify<Feature> = (template: string) => Finder<Feature>;

/** The features that depend on one word alone. They are computed once for each word. */
interface WordFeatures<Feature> {
  word: string;
  /** What the word gives a token when it stands in each of `PLACES`. */
  byPlace: Feature[][];
  /** Its case hint as the first token of a sentence, and as any other token. */
  hints: Feature[][];
  /** Given the next word, these find the pair's feature for that next token, and for this one. */
  before: Finder<Feature>;
  after: Finder<Feature>;
}

export function templatesOf<Feature>(context: EncoderContext, identify: Identify<Feature>): Templates<Feature> {
  const { caseHint, shapePatterns } = context.settings;
  const hintedShapeOf = shapeFinder(context);
  const clusterOf = clusterFinder(context);
  const finders = (name: string): Finder<Feature>[] => PLACES.map((place) => identify(`${name}${place}=`));
  const [findWord, findShape] = [finders("word"), finders("shape")];
  const findColumn = Array.from({ length: context.columns }, (_, c) => finders(`column${c + 1}`));
  const findPattern = [1, 2, 3, 4, 5, 6].map((number) => identify(`pattern${number}=`));
  const findHint = ["first=", "case="].map(identify);

  const featuresOfWord = (token?: string): WordFeatures<Feature> => {
    const [word, shape] = token === undefined ? [EDGE, EDGE] : [token.toLowerCase(), shapeOf(token)];
    const capital = clusterOf && /^\p{Lu}/u.test(token ?? "") ? "X" : "x";
    const byPlace = PLACES.map((_, place) => {
      const features = known(findWord[place](word), findShape[place](shape));
      if (place === OWN && token !== undefined) {
        add(features, identify("")("bias"));
        for (const [template, affix] of affixesOf(token)) add(features, identify(template)(affix));
      }
      for (let depth = 1; clusterOf && place >= BEFORE && place <= AFTER && depth <= BRANCHES.length; depth++) {
        const cluster = token === undefined ? EDGE : clusterOf(token).slice(0, depth);
        add(features, identify(`cluster${depth}${PLACES[place]}=`)(cluster));
        if (place === OWN) add(features, identify(`cluster${depth}${capital}=`)(cluster));
      }
      // A list that was pushed to has spare room, which would triple the memo's size. A copy has none.
      return features.slice();
    });
    const hint = caseHint && token !== undefined && hintedShapeOf(token);
    const hints = findHint.map((find) => (hint === false ? [] : known(find(hint))));
    return { word, byPlace, hints, before: identify(`before=${word}|`), after: identify(`after=${word}|`) };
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
      const features = known(padded[t + BEFORE].before(words[t]), ofWords[t].after(padded[t + AFTER].word));
      if (shapes)
        for (const [i, pattern] of patternsAt(words, shapes, t).entries()) add(features, findPattern[i](pattern));
      findColumn.forEach((find, c) => {
        for (const place of [OWN, BEFORE, AFTER]) add(features, find[place](columns[c]?.[t + place - OWN] ?? EDGE));
      });
      found(features, t);
    }
  };
}

/** The features that were found, of one or two. */
function known<Feature>(first: Feature | undefined, second?: Feature): Feature[] {
  if (first === undefined) return second === undefined ? [] : [second];
  return second === undefined ? [first] : [first, second];
}

function add<Feature>(features: Feature[], feature: Feature | undefined): void {
  if (feature !== undefined) features.push(feature);
}

const findNothing = (): undefined => undefined;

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
  return (template) => {
    const ofValues = rows.get(template);
    return ofValues ? (value) => ofValues.get(value) : findNothing;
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
  ].map((parts) => parts.join("|"));
}
