// Entities that are marked in the text itself: `Book a [pub](type) in [Ohio]{"entity": "state"}`.
import { quote } from "../../errors.js";
import type { Span } from "../../sentence.js";
import type { Draft } from "../draft.js";
import { isFields } from "../json/fields.js";
import { addMarkedText } from "../marks.js";

/** A type that can stand in parentheses. Only capitals may have dots, since `page.html` is the target of a link. */
export const PLAIN_TYPE: RegExp = /^(?:[\p{L}\p{N}_][\p{L}\p{M}\p{N}_-]*|[A-Z][A-Z_.]*)$/u;
const ADDRESS = /^(?:https?|ftp|file|mailto|tel|sms|data|javascript):|^\w+:\/\//i;

/** Finds escapes, labelled names, and the second half of any label whose first half is missing or malformed. */
function markupOf(hasEscapes: boolean): RegExp {
  const object = String.raw`\{(?:[^"{}]|"(?:[^"\\]|\\.)*")*\}`;
  const label = String.raw`\([^)]*\)|${object}|\[\s*${object}(?:\s*,\s*${object})*\s*\]`;
  const name = hasEscapes ? String.raw`\\.|\[([^[\]\\]*(?:\\.[^[\]\\]*)*)\]` : String.raw`\[([^[\]]*)\]`;
  return new RegExp(String.raw`${name}(${label})|(\](?:[({]|\[\s*\{))`, "gs");
}

const CONTROLS: Record<string, string> = { n: "\n", r: "\r", t: "\t" };

/** Any other backslash is text. */
function unescaped(text: string): string {
  return text.replace(/\\(?:u([\da-fA-F]{4})|([nrt\\[\](){}#`]))/g, (_, code, character) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (CONTROLS[character] ?? character),
  );
}

/** Adds one marked text to `draft`. Rasa's examples have no escapes. */
export function addInline(source: string, draft: Draft, layout: "inline" | "rasa"): void {
  draft.checkText(source);
  const plain = layout === "inline" ? unescaped : String;
  const advice = layout === "inline" ? String.raw`, or write brackets that are text as \[ and \]` : "";
  const marks: Span[] = [];
  let [text, done] = ["", 0];
  for (const match of source.matchAll(markupOf(layout === "inline"))) {
    const { 0: whole, 1: name, 2: label, 3: stray, index } = match;
    if (stray || name?.trim() === "") {
      const place = quote(source.slice(Math.max(0, index - 20), index + 30));
      const cause = `a label in ${place} is empty, not closed, or around other brackets`;
      draft.lose(`${cause}; write it as [text](type)${advice}`, "malformed labels are read as text");
    }
    if (!name?.trim()) continue;
    const types = label.startsWith("(") ? typeInParentheses(label, draft) : typesInJson(label, draft);
    if (types.length === 0) {
      const cause = `${quote(whole)} looks like a Markdown link; if it is a label, write [text]{"entity": "type"}`;
      draft.lose(cause + advice, "Markdown links are read as text");
      continue;
    }
    text += plain(source.slice(done, index));
    const start = text.length;
    text += plain(name);
    for (const type of types) marks.push({ type, start, end: text.length });
    done = index + whole.length;
  }
  // Rasa reads these as text. In a file that a person typed, they may as well be a label.
  const [spaced] = /(?<!\\)\] +\(\p{L}[\w-]*\)/u.exec(source) ?? [];
  const remedy = "brackets with a space before their parentheses are text, and not labels";
  if (spaced && layout === "rasa") draft.warn(remedy);
  else if (spaced) draft.lose(`${quote(spaced)} may end a label; remove the space${advice}`, remedy);
  addMarkedText({ text: text + plain(source.slice(done)), marks, line: draft.line }, draft);
}

/** The type of `(type)` or `(type:value)`, or none if this is the target of a link. */
function typeInParentheses(label: string, draft: Draft): string[] {
  const content = label.slice(1, -1).trim();
  const type = content.split(":", 1)[0].trim();
  if (!PLAIN_TYPE.test(type) || ADDRESS.test(content)) return [];
  if (content.includes(":")) draft.warn("the values, roles and groups of entities were left out");
  return [type];
}

function typesInJson(label: string, draft: Draft): string[] {
  const cause = `the label ${quote(label)} should be JSON such as {"entity": "city"}`;
  let parsed: unknown;
  try {
    parsed = JSON.parse(label);
  } catch {
    draft.fail(cause);
  }
  return [parsed].flat().map((fields) => {
    if (!isFields(fields) || typeof fields.entity !== "string" || !fields.entity.trim()) return draft.fail(cause);
    if (Object.keys(fields).length > 1) draft.warn("the values, roles and groups of entities were left out");
    return fields.entity;
  });
}
