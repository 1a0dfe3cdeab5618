// How numbers and tags are written, and how a typed number is read.
import type { VNode } from "preact";

/** Turns a number into text. */
export type Format = (value: number) => string;

/** With this many decimals, a real minus sign, and no "−0". */
export function fixed(digits: number): Format {
  return (value) => {
    const size = Number.isFinite(value) ? Math.abs(value).toFixed(digits) : "∞";
    return value < 0 && Number(size) !== 0 ? `−${size}` : size;
  };
}

/** The same with a plus sign too, so that colour is never the only mark of a direction. */
export function signed(digits: number): Format {
  return (value) => {
    const text = fixed(digits)(value);
    return Number(text) > 0 ? `+${text}` : text;
  };
}

/** With as few decimals as it needs, up to three. */
export const short: Format = (value) => fixed(3)(value).replace(/\.000$|(?<=\.\d+)0+$/, "");

/** With a power of ten if it is very large or very small: 1.8e+308. */
export const scientific: Format = (value) =>
  value === 0 || value === Infinity ? short(value) : value.toPrecision(4).replace("-", "−");

/** A probability, with enough digits to tell a small one from 0. One that has underflowed to 0 is only small. */
export const percent: Format = (probability) => {
  if (probability < 1e-6) return "<0.0001%";
  return `${probability < 0.01 ? (100 * probability).toPrecision(2) : (100 * probability).toFixed(1)}%`;
};

/** A whole number: 3,125. */
export const count: Format = (value) => Math.round(value).toLocaleString("en");

/** A number as people type or paste it, with any minus sign and a decimal point or comma, or else NaN. */
export function readNumber(text: string): number {
  const plain = text
    .normalize("NFKC")
    .trim()
    .replace(/[−\p{Pd}]/gu, "-");
  // "1,500" is one and a half to some readers, and a thousand times that to others.
  const isAmbiguous = /[1-9]\d*,\d{3}$/.test(plain);
  const isNumber = /^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i.test(plain);
  return isNumber && !isAmbiguous ? Number(plain.replace(",", ".")) : Number.NaN;
}

/** The start of a text that may be too long to quote. */
export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

/** A number as the reader sees it, with its exact value attached. */
export function number(value: number, format: Format = fixed(3)): VNode {
  return <data value={String(value)}>{format(value)}</data>;
}

/** `B-Organization` as `B-Org`. */
export function shortTag(tag: string): string {
  return tag.replace(/^([BI]-(?:Per|Org))(?:son|anization)$/, "$1");
}

/** A path as its tags. */
export function pathText(path: readonly number[], tags: readonly string[]): string {
  return path.map((tag) => shortTag(tags[tag])).join(" ");
}

/** A path as its tags' initials: PPO. */
export function initials(path: readonly number[], tags: readonly string[]): string {
  return path.map((tag) => tags[tag][0]).join("");
}

/** The mark of the gold path. */
export function star(): VNode {
  return (
    <span class="star" role="img" aria-label="gold">
      ★
    </span>
  );
}
