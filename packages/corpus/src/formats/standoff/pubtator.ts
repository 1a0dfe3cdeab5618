// Reads PubTator files: each article is `id|t|title`, `id|a|abstract`, and then a line for each entity or relation.

import { quote } from "../../errors.js";
import { CODE_POINTS, type Mark } from "../counting.js";
import { type Draft, numbered } from "../draft.js";
import { addMarkedTexts } from "../marks.js";

interface Article {
  id: string;
  passages: string[];
  marks: Mark[];
  line: number;
}

/** A title, and then a line with the same id. The token "t" of a table divided by `|` has a tag after it. */
export function looksLikePubTator(start: string): boolean {
  return /^([^|\s]+)\|t\|(?!(?:.*\|)?(?:O|[BI]-\S+)$).*\n+\1(\|a\||\t\d+\t\d+\t)/m.test(start);
}

/** Adds each article to `draft` as one text, and says what was read. */
export function readPubTator(text: string, draft: Draft): string {
  const articles: Article[] = [];
  for (const { content, line } of draft.each(numbered(text))) {
    if (/^(#|\s*$)/.test(content)) continue;
    const [, id, kind, passage] = /^([^|\t]+)\|([a-z]+)\|(.*)$/s.exec(content) ?? [];
    if (kind === "t") articles.push({ id, passages: [], marks: [], line });
    const cells = content.split("\t").map((cell) => cell.trim());
    const article = articles.at(-1);
    if (!article || article.id !== (id ?? cells[0])) {
      const owner = article ? `a line of article ${quote(article.id)} with tabs between its cells, or ` : "";
      draft.fail(`expected ${owner}a title as in "12|t|Title", not ${quote(content)}`);
    }
    const [, start = "", end = "", quoted, type] = cells;
    // A spreadsheet pads the line with tabs.
    if (passage !== undefined) article.passages.push(passage.replace(/(?<!\t)\t+$/, ""));
    else if (/^\p{L}/u.test(start)) draft.warn("relations were skipped");
    else if (/^\d+ \d+$/.test(`${start} ${end}`) && type)
      article.marks.push({ type, start: +start, end: +end, quoted: quoted || undefined, line });
    else draft.fail(`expected an id, two offsets, the entity's text and its type, not ${quote(content)}`);
  }
  // Offsets run on from the title into the abstract, with one character between them.
  const records = articles.map(({ passages, marks, line }) => ({ text: passages.join(" "), marks, line }));
  addMarkedTexts(records, draft, CODE_POINTS);
  return "titles and abstracts";
}
