// One spelling for text that differs only in how it is typeset.

/** Marks of direction, soft hyphens and the like, and joiners that join nothing. */
const INVISIBLE =
  /[\u00AD\u061C\u200E\u200F\u202A-\u202E\u2060-\u2069\uFEFF]|(?<!\S)[\u200C\u200D]|[\u200C\u200D](?![\p{L}\p{M}\p{Extended_Pictographic}])/gu;
const APOSTROPHES = /[‘’‚‛ʼ′´]/g;
const QUOTES = /[“”„‟«»″]/g;
const HYPHENS = /[\u2010-\u2013\u2212]/g;
/** A comma or a colon after an ASCII digit is a clause's, as in 2010，2011, and no part of the number. */
const FULL_WIDTH = /(?!(?<=\d)[，：])[！-～]/g;

export function isAscii(text: string): boolean {
  return !/[^\t-~]/.test(text);
}

/** A token in plain typography, as encoders are given it: with straight quotes, plain hyphens and normal widths. */
export function plainToken(token: string): string {
  if (isAscii(token)) return token;
  return plainMarks(token.replace(INVISIBLE, "")).normalize("NFKC").replace(/[—―]/g, "-") || token;
}

/** Plain quotes, hyphens and widths, each in its place. A long dash stays, since it parts words that a hyphen would join. */
function plainMarks(text: string): string {
  const narrow = (wide: string): string => String.fromCharCode(wide.charCodeAt(0) - 0xfee0);
  return text.replace(APOSTROPHES, "'").replace(QUOTES, '"').replace(HYPHENS, "-").replace(FULL_WIDTH, narrow);
}

/** The text that is cut into tokens, and where each of its string indices lies in the original. */
export function plainText(text: string): { plain: string; placeOf: (index: number) => number } {
  const plain = isAscii(text) ? text : plainMarks(text.replace(INVISIBLE, ""));
  if (plain.length === text.length) return { plain, placeOf: (index) => index };
  const hidden = new Set(Array.from(text.matchAll(INVISIBLE), ({ index }) => index));
  const places = new Int32Array(plain.length);
  for (let place = 0, index = 0; place < text.length; place++) if (!hidden.has(place)) places[index++] = place;
  return { plain, placeOf: (index) => places[index] };
}
