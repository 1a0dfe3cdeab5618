// The words of a script without spaces. An averaged perceptron learns from a corpus which gaps between letters it cuts.
import type { Range } from "./offsets.js";
import { isLoneLetter, joinByDictionary } from "./unspaced.js";

const ROUNDS = 5;
/** A gap is learnt from until it is right by this many updates. */
const MARGIN = 3;
/** The stored weights are whole numbers, in these parts of one update. The smallest are dropped. */
const [PRECISION, LEAST_WEIGHT] = [10, 5];
/** A doubtful gap is cut, since the tagger can still join the pieces into an entity. */
const LEAN_TO_CUT = 25;

/** A text in pieces that are at most one letter long, and the places at which its words begin. */
export interface Worded {
  text: string;
  pieces: Range[];
  wordStarts: ReadonlySet<number>;
}

/** For each piece, the features of the gap before it. There are none unless a letter of such a script touches the gap. */
function* featuresOfGaps(text: string, pieces: Range[]): Generator<string[] | undefined> {
  const spellings = pieces.map((range) => text.slice(...range));
  const isLetter = spellings.map(isLoneLetter);
  // A mark is seen as the text's edge is, and joins nothing.
  const seen = spellings.map((piece, i) =>
    isLetter[i] ? piece : /^\p{N}/u.test(piece) ? "0" : /^\p{L}/u.test(piece) ? "a" : "",
  );
  // What the platform's dictionary makes of each piece: its place in its word, and that word's length.
  const roles = joinByDictionary(text, pieces).flatMap(([, , count]) =>
    Array.from({ length: count }, (_, place) => `${Math.min(place, 3)}/${Math.min(count, 4)}`),
  );
  for (let i = 0; i < pieces.length; i++) {
    if (pieces[i][0] !== pieces[i - 1]?.[1] || !(isLetter[i - 1] || isLetter[i]) || !seen[i - 1] || !seen[i]) {
      yield undefined;
      continue;
    }
    const [a = "", b, c, d = ""] = [seen[i - 2], seen[i - 1], seen[i], seen[i + 1]];
    const near = `${roles[i - 1]} ${roles[i]}`;
    const features = [a, b, c, d, a + b, b + c, c + d, near, `${b} ${near}`, `${c} ${near}`];
    yield [...features, `${roles[i - 2]} ${near} ${roles[i + 1]}`].map((value, k) => `${k}:${value}`);
  }
}

/** Joins the pieces across each gap whose weights add up to less than 0. */
export function joinIntoWords(text: string, pieces: Range[], weights: Record<string, number>): Range[] {
  const words: Range[] = [];
  let i = 0;
  for (const features of featuresOfGaps(text, pieces)) {
    const [start, end] = pieces[i++];
    const isJoined = features && features.reduce((sum, feature) => sum + (weights[feature] ?? 0), LEAN_TO_CUT) < 0;
    if (isJoined) words[words.length - 1][1] = end;
    else words.push([start, end]);
  }
  return words;
}

export function learnWordWeights(texts: readonly Worded[]): Record<string, number> {
  const ids = new Map<string, number>();
  const idOf = (feature: string): number => ids.get(feature) ?? ids.set(feature, ids.size).size - 1;
  const gaps = texts.flatMap(({ text, pieces, wordStarts }) =>
    [...featuresOfGaps(text, pieces)].flatMap((features, i) =>
      features ? { features: features.map(idOf), sign: wordStarts.has(pieces[i][0]) ? 1 : -1 } : [],
    ),
  );
  // An update counts in the average for the fraction of the steps that are still to come.
  const [weights, averages] = [new Float64Array(ids.size), new Float64Array(ids.size)];
  const steps = ROUNDS * gaps.length;
  for (let step = 0; step < steps; step++) {
    const { features, sign } = gaps[step % gaps.length];
    if (sign * features.reduce((sum, id) => sum + weights[id], 0) > MARGIN) continue;
    for (const id of features) {
      weights[id] += sign;
      averages[id] += sign * (1 - step / steps);
    }
  }
  const rounded = [...ids].map(([feature, id]) => [feature, Math.round(PRECISION * averages[id])] as const);
  return Object.fromEntries(rounded.filter(([, weight]) => Math.abs(weight) >= LEAST_WEIGHT));
}
