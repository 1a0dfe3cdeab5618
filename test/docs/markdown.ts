// As much of Markdown as it takes to find a page's snippets, links and headings.

export interface Block {
  language: string;
  code: string;
  /** Where its opening fence is. */
  line: number;
  /** The prose between the block before and this one. */
  lead: string;
}

export interface Page {
  blocks: Block[];
  /** The page without its blocks. */
  prose: string;
}

export function parsePage(markdown: string): Page {
  const lines = markdown.split(/\r?\n/);
  const blocks: Block[] = [];
  let lead = "";
  for (let i = 0; i < lines.length; i++) {
    const opening = /^([ >]*)(`{3,}|~{3,})([^`]*)$/.exec(lines[i]);
    if (!opening) {
      lead += `${lines[i]}\n`;
      continue;
    }
    const [, indent, fence, language] = opening;
    const closing = lines.findIndex((line, j) => j > i && line.trimEnd() === indent + fence);
    if (closing < 0) throw new Error(`the fence on line ${i + 1} is never closed`);
    const code = lines.slice(i + 1, closing).map((line) => line.slice(indent.length));
    blocks.push({ language: language.trim(), code: code.join("\n"), line: i + 1, lead });
    lead = "";
    i = closing;
  }
  return { blocks, prose: [...blocks.map((block) => block.lead), lead].join("\n") };
}

/** The targets of links and pictures, but not those on the web. */
export function localLinks(prose: string): string[] {
  const links = prose
    .replace(/`[^`\n]*`/g, "")
    .matchAll(/\]\(([^)\s]+)|\b(?:src|srcset|href)="([^"]+)"|^\[.+\]: (\S+)/gm);
  return [...links].map((link) => link[1] ?? link[2] ?? link[3]).filter((target) => !/^[a-z]+:/.test(target));
}

/** The anchors that GitHub gives to headings. */
export function anchors(prose: string): Set<string> {
  const found = new Set<string>();
  for (const [, heading] of prose.matchAll(/^#+ (.+)$/gm)) {
    const words = heading.replace(/\]\(.*?\)/g, "").toLowerCase();
    const slug = words.replace(/[^\p{L}\p{Nd} _-]/gu, "").replaceAll(" ", "-");
    let anchor = slug;
    for (let repeat = 1; found.has(anchor); repeat++) anchor = `${slug}-${repeat}`;
    found.add(anchor);
  }
  return found;
}

/** The commands of a `console` block, each with the output shown under it. */
export function commands(code: string): { command: string; shown: string }[] {
  const [before, ...parts] = code.split(/^\$ /m);
  if (before !== "" || parts.length === 0) throw new Error('a console block must begin with "$ "');
  return parts.map((part) => {
    const lines = part.split("\n");
    const hereDocument = /<<\s*['"]?(\w+)/.exec(lines[0]);
    const last = hereDocument ? lines.indexOf(hereDocument[1]) : lines.findIndex((line) => !line.endsWith("\\"));
    return { command: lines.slice(0, last + 1).join("\n"), shown: lines.slice(last + 1).join("\n") };
  });
}

export const trimEnds = (text: string): string => text.replace(/[ \t\r]+$/gm, "").trimEnd();

/** In `shown`, a line `...` stands for any lines, and `...` within a line for any part of that line. */
export function matches(shown: string, actual: string): boolean {
  const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const toPattern = (line: string): string =>
    line.trim() === "..." ? "(?:.*\n)*" : `${line.split("...").map(literal).join(".*")}\n`;
  return new RegExp(`^${trimEnds(shown).split("\n").map(toPattern).join("")}$`).test(`${trimEnds(actual)}\n`);
}

/** Whether `source` has these lines, however they are indented. A line `// ...` stands for lines left out. */
export function quotes(quotation: string, source: string): boolean {
  const flush = (text: string): string => text.replace(/^[ \t]+/gm, "");
  return (
    quotation.trim() !== "" && matches(`...\n${flush(quotation).replace(/^\/\/ \.\.\.$/gm, "...")}\n...`, flush(source))
  );
}
