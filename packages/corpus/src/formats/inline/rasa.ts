// Reads the examples of the intents in Rasa's YAML training data.
import { isMap, isScalar, isSeq, LineCounter, type Node, parseDocument } from "yaml";
import { quote } from "../../errors.js";
import { LIMITS } from "../../limits.js";
import type { Draft } from "../draft.js";
import { addInline } from "./markup.js";

interface Example {
  source: string;
  line: number;
}

export function looksLikeRasa(start: string, { options }: Draft): boolean {
  return /\.ya?ml(\.gz)?$/i.test(options.file ?? "") || /^nlu:[ \t]*(#.*)?$/m.test(start);
}

/** Adds each example to `draft` as one text, and says what was read. */
export function readRasa(text: string, draft: Draft): string {
  if (text.length > LIMITS.charactersInYaml) {
    draft.fail(`it passes the limit of ${LIMITS.charactersInYaml / 1e6} million characters for YAML; divide it`);
  }
  const lineCounter = new LineCounter();
  // In this schema every value is a string, so an example such as `no` or `007` stays as it is written.
  const document = parseDocument(text, { lineCounter, schema: "failsafe", prettyErrors: false });
  const [error] = document.errors;
  if (error) draft.fail(`this is not valid YAML: ${error.message}`, lineCounter.linePos(error.pos[0]).line);
  const lineOf = (node: unknown): number => lineCounter.linePos((node as Node | null)?.range?.[0] ?? 0).line;

  const items = document.get("nlu");
  if (!isSeq(items)) draft.fail('it has no list under "nlu", where Rasa keeps its examples; give the files that do');
  for (const item of items.items) {
    if (isMap(item) && item.has("intent")) {
      const examples = examplesIn(item.get("examples", true) ?? item, lineOf, draft);
      for (const { source } of draft.each(examples)) addInline(source.trim(), draft, "rasa");
    } else if (isMap(item) && ["synonym", "regex", "lookup"].some((key) => item.has(key))) {
      draft.line = lineOf(item);
      draft.warn("synonyms, regular expressions and lookup tables were skipped");
    } else draft.fail('an item of "nlu" should have the key intent, synonym, regex or lookup', lineOf(item));
  }
  return "the examples of the intents";
}

/** Examples are the lines of one block, or else a list in which each has a `text` and perhaps metadata. */
function examplesIn(node: unknown, lineOf: (node: unknown) => number, draft: Draft): Example[] {
  const cause = 'an intent needs "examples: |", and under it a line that begins with "- " for each example';
  if (isSeq(node)) {
    return node.items.map((item) => {
      const text = isMap(item) ? item.get("text", true) : item;
      return isScalar(text) ? { source: String(text.value), line: lineOf(text) } : draft.fail(cause, lineOf(item));
    });
  }
  if (!isScalar(node) || node.type === "BLOCK_FOLDED") return draft.fail(cause, lineOf(node));
  return String(node.value)
    .split("\n")
    .flatMap((content, i) => {
      const [example, line] = [content.trim(), lineOf(node) + (node.type === "BLOCK_LITERAL" ? i + 1 : 0)];
      if (example === "" || example.startsWith("#")) return [];
      if (!example.startsWith("-")) draft.fail(`the example ${quote(example)} should begin with "- "`, line);
      return { source: example.slice(1), line };
    });
}
