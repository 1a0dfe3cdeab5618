// What the pages of `tag --format html` and `train --report` share.
import { escape as escapeHtml } from "html-escaper";

export { escapeHtml };

/** How each of our pages begins. */
export const PAGE_START = `<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
`;

/** Returns the HTML that precedes a page's content. No closing tags are needed, so the content can be streamed. */
export function pageHead(title: string, style: string): string {
  return `${PAGE_START}<title>${escapeHtml(title)}</title>
<style>
:root { color-scheme: light dark; }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem; }
${style}
</style>
`;
}
