/** What a word looks like, with runs shortened: "McGee-2" is "XxXx-d". Letters without case, as in Chinese, are "c". */
export function shapeOf(word: string): string {
  let [shape, last] = ["", ""];
  for (const character of word) {
    const kind = kindOf(character);
    if (kind !== last) shape += kind;
    last = kind;
  }
  return shape;
}

function kindOf(character: string): string {
  if (character >= "a" && character <= "z") return "x";
  if (character >= "0" && character <= "9") return "d";
  if (character !== character.toLowerCase()) return "X";
  if (character !== character.toUpperCase()) return "x";
  if (character < "\x80") return character;
  return /\p{Nd}/u.test(character) ? "d" : /[\p{L}\p{M}]/u.test(character) ? "c" : character;
}

/** How far from a token its features look, and what they call those places. */
export const OFFSETS: readonly number[] = [-2, -1, 0, 1, 2];
const PLACES = ["-2", "-1", "", "+1", "+2"];
const LONGEST_AFFIX = 4;
export const EDGE = "<edge>";

/** Good features for tagging, for each token: the words and shapes around it, its affixes, and two word pairs. */
export function defaultFeatures(tokens: readonly string[]): string[][] {
  const words = tokens.map((token) => token.toLowerCase());
  const nearby = tokens.map(asNeighbour);
  const edge = asNeighbour(undefined);
  return tokens.map((token, t) => [
    "bias",
    ...pairsAt(words, t),
    ...OFFSETS.flatMap((offset, i) => (nearby[t + offset] ?? edge)[i]),
    ...affixesOf(token).map(([template, affix]) => template + affix),
  ]);
}

/** For each of `OFFSETS`, the features that a token gives from there. Past a sentence's ends it is undefined. */
export function asNeighbour(token: string | undefined): string[][] {
  const [word, shape] = token === undefined ? [EDGE, EDGE] : [token.toLowerCase(), shapeOf(token)];
  return PLACES.map((place) => [`word${place}=${word}`, `shape${place}=${shape}`]);
}

export function pairsAt(words: readonly string[], t: number): string[] {
  return [`before=${words[t - 1] ?? EDGE}|${words[t]}`, `after=${words[t]}|${words[t + 1] ?? EDGE}`];
}

/** A token's first and last one to four letters, each with the start of its feature's name: `["suffix=", "lo"]`. */
export function affixesOf(token: string): [template: string, affix: string][] {
  const letters = Array.from(token);
  const affixes: [string, string][] = [];
  for (let size = 1, prefix = "", suffix = ""; size <= Math.min(LONGEST_AFFIX, letters.length); size++) {
    prefix += letters[size - 1];
    suffix = letters[letters.length - size] + suffix;
    affixes.push(["prefix=", prefix], ["suffix=", suffix]);
  }
  return affixes;
}
