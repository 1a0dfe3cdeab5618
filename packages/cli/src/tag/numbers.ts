// An id such as a tweet's has more digits than a JavaScript number, so it travels as a marked string.

/** The mark is U+FDD0, which Unicode sets aside for a program's own use. */
const MARKED = /"\uFDD0(-?\d[\d.eE+-]*)"/g;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const LONG = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[+-]?\d+)?$(?<=[\d.]{16}.*|e[+-]?\d{3,})/i;

/** Marks each long number that would not be written back as it is. */
export function markLongNumbers(json: string): string {
  if (!/[:,[]\s*-?(?:[\d.]{16}|[\d.]+e)/i.test(json)) return json;
  return json.replace(STRING_OR_NUMBER, (value) =>
    LONG.test(value) && String(Number(value)) !== value ? `"\uFDD0${value}"` : value,
  );
}

/** `JSON.stringify`, with the marked numbers as they were. */
export function toJson(record: object): string {
  return JSON.stringify(record).replace(MARKED, "$1");
}
