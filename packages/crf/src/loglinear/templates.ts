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

const NEIGHBOURS = ["-2", "-1", "", "+1", "+2"];
const LONGEST_AFFIX = 4;

/** Good features for tagging, for each token: the words and shapes around it, its affixes, and two word pairs. */
export function defaultFeatures(tokens: readonly string[]): string[][] {
  const words = tokens.map((token) => token.toLowerCase());
  const shapes = tokens.map(shapeOf);
  return tokens.map((token, t) => {
    const at = (row: string[], offset: number): string => row[t + offset] ?? "<edge>";
    const features = ["bias", `before=${at(words, -1)}|${words[t]}`, `after=${words[t]}|${at(words, 1)}`];
    NEIGHBOURS.forEach((name, i) => {
      features.push(`word${name}=${at(words, i - 2)}`, `shape${name}=${at(shapes, i - 2)}`);
    });
    const letters = Array.from(token);
    for (let size = 1; size <= Math.min(LONGEST_AFFIX, letters.length); size++) {
      features.push(`prefix=${letters.slice(0, size).join("")}`, `suffix=${letters.slice(-size).join("")}`);
    }
    return features;
  });
}
