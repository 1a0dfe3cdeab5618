// Writes a text on one line, with its entities marked in it.
import type { Sentence } from "../../sentence.js";
import { withOffsets } from "../prelabels.js";
import { PLAIN_TYPE } from "./markup.js";

const ESCAPES: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };
/** What would end the line, act on a terminal, or not survive as UTF-8. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029\uFEFF]/gu;

function asCode(character: string): string {
  return ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

function escaped(text: string): string {
  return text.replace(/[\\[\]]/g, "\\$&");
}

export function asInline(sentence: Sentence): string {
  const { text, entities } = withOffsets({ ...sentence, overlapping: undefined });
  const parts = entities.map(({ type, start, end }, i) => {
    const isPlain = PLAIN_TYPE.test(type);
    const label = isPlain ? `(${type})` : JSON.stringify({ entity: type });
    return `${escaped(text.slice(entities[i - 1]?.end ?? 0, start))}[${escaped(text.slice(start, end))}]${label}`;
  });
  const line = (parts.join("") + escaped(text.slice(entities.at(-1)?.end ?? 0)))
    .replace(UNPRINTABLE, asCode)
    // The reader trims lines, and must not take one for a comment, a code fence, JSON or YAML.
    .replace(/^\s|\s$|^\/(?=\/ )|^n(?=lu:)/g, asCode)
    .replace(/^[#`{]/, "\\$&");
  return `${line}\n`;
}
