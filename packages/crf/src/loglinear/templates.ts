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

/** The offsets of the tokens that features look at, as they are written in names. "" is the token itself. */
const OFFSETS = ["-2", "-1", "", "+1", "+2"];
const LONGEST_AFFIX = 4;
/** The word and the shape of a position outside the sentence. */
const EDGE = "<edge>";

/** Good features for tagging, for each token: the words and shapes around it, its affixes, and two word pairs. */
export function defaultFeatures(tokens: readonly string[]): string[][] {
  const words = tokens.map((token) => token.toLowerCase());
  const shapes = tokens.map(shapeOf);
  return tokens.map((token, t) => [
    "bias",
    `before=${words[t - 1] ?? EDGE}|${words[t]}`,
    `after=${words[t]}|${words[t + 1] ?? EDGE}`,
    ...OFFSETS.flatMap((offset) => [
      `word${offset}=${words[t + Number(offset)] ?? EDGE}`,
      `shape${offset}=${shapes[t + Number(offset)] ?? EDGE}`,
    ]),
    ...affixesOf(token).map(([template, affix]) => template + affix),
  ]);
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
