// Reads files that have one marked text on each line.
import { type Draft, numbered } from "../draft.js";
import { detectJson } from "../json/records.js";
import { addInline } from "./markup.js";

const LABEL_END = /\](?:\([^\s()][^()]{0,2000}\)|\[?\{\s*")/;
const TAG_CELL = /\S\t+\S|[ ,;|]"?(?:O|[BIESLUM]-[^\s()]+)"?(?:[ ,;|]|$)/;
const COMMENT = /^(?:#+|\/\/) /;

function hasLabel(line: string): boolean {
  return LABEL_END.test(line.replace(/\\./g, "_"));
}

/** Whether a line has a label, in a file that is neither JSON nor a table, whose texts may hold Markdown links. */
export function looksLikeInline(start: string, { options }: Draft): boolean {
  const { file = "", tokenColumn, tagColumn, labels, outsideTag } = options;
  if (/\.inline(\.gz)?$/i.test(file)) return true;
  if (/\.(conll\w*|[ct]sv)(\.gz)?$/i.test(file) || (tokenColumn ?? tagColumn ?? labels ?? outsideTag) !== undefined) {
    return false;
  }
  const lines = start.split("\n").filter((line) => line.trim() !== "" && !/^(?:# |\/\/ |```)/.test(line));
  if (!lines.some(hasLabel) || /(^|[,;|])"?text"?([,;|]|$)/i.test(lines[0])) return false;
  if (detectJson(lines.join("\n")) && !/^\s*\[[^[\]]*\][({]/.test(lines[0].replace(/\\./g, "_"))) return false;
  return lines.filter((line) => TAG_CELL.test(line)).length <= lines.length / 2;
}

/** Adds each line to `draft` as one text, and says what was read. */
export function readInline(text: string, draft: Draft): string {
  if (!draft.options.layout && /\.(md|markdown)$/i.test(draft.options.file ?? "")) {
    draft.fail("in Markdown, [text](target) is a link; if these are labels, give --layout inline");
  }
  for (const { content, line } of draft.each(numbered(text))) {
    const source = content.trim();
    if (/^## *(intent|synonym|regex|lookup):/.test(source)) {
      draft.fail("this is Rasa's old Markdown; make YAML of it with `rasa data convert nlu`, in Rasa 2", line);
    }
    if (source === "" || source.startsWith("# file = ")) continue;
    if (COMMENT.test(source) && !hasLabel(source)) draft.warn("comments were skipped");
    else addInline(source, draft, "inline");
  }
  return "a text on each line, with [text](type) as a label";
}
