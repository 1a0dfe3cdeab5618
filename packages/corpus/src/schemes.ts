import type { Span } from "./sentence.js";

/** The ways of spelling entities as one tag a token. */
export type TagScheme = "io" | "iob1" | "bio" | "bioes" | "bilou" | "bmes" | "ioe1" | "ioe2";

/** The type of an entity whose tags are a bare `B` and `I`. */
export const UNTYPED = "ENTITY";

/** Each scheme's prefixes for an entity's first, middle and last token, and for an entity of one token. */
const PREFIXES: Record<TagScheme, string> = {
  io: "IIII",
  iob1: "IIII",
  bio: "BIIB",
  bioes: "BIES",
  bilou: "BILU",
  bmes: "BMES",
  ioe1: "IIII",
  ioe2: "IIEE",
};

export const SCHEMES = /* @__PURE__ */ Object.keys(PREFIXES) as TagScheme[];

function tagsOfSpan(spans: readonly Span[], index: number, scheme: TagScheme): string[] {
  const [before, span, after] = [spans[index - 1], spans[index], spans[index + 1]];
  const [first, middle, last, single] = PREFIXES[scheme];
  const length = span.end - span.start;
  const tags = new Array<string>(length).fill(`${middle}-${span.type}`);
  tags[length - 1] = `${last}-${span.type}`;
  tags[0] = `${length === 1 ? single : first}-${span.type}`;
  // IOB1 uses B, and IOE1 uses E, only where it must: between two entities of one type.
  if (scheme === "iob1" && touches(before, span)) tags[0] = `B-${span.type}`;
  if (scheme === "ioe1" && after && touches(span, after)) tags[length - 1] = `E-${span.type}`;
  return tags;
}

/** Whether two entities of one type meet, which IO cannot show. */
export function touches(before: Span | undefined, span: Span): boolean {
  return before?.end === span.start && before.type === span.type;
}

/** Spells the entities of a sentence of `length` tokens as tags. `io` cannot keep neighbours of one type apart. */
export function spansToTags(spans: readonly Span[], length: number, scheme: TagScheme): string[] {
  const tags = new Array<string>(length).fill("O");
  for (const [index, span] of spans.entries()) {
    for (const [offset, tag] of tagsOfSpan(spans, index, scheme).entries()) tags[span.start + offset] = tag;
  }
  return tags;
}

/** Finds the entities in tags such as `O` and `B-PER`, of any scheme. It is lenient, as conlleval is: `O I-PER` holds an entity. */
export function tagsToSpans(tags: readonly string[]): Span[] {
  const spans: Span[] = [];
  let open: Span | undefined;
  tags.forEach((tag, position) => {
    if (tag === "O") {
      open = undefined;
      return;
    }
    const prefix = tag[0];
    const type = tag.slice(2);
    if (open?.type === type && !"BSU".includes(prefix)) {
      open.end = position + 1;
    } else {
      open = { type, start: position, end: position + 1 };
      spans.push(open);
    }
    if ("ESLU".includes(prefix)) open = undefined;
  });
  return spans;
}

/** Only the entities that are spelled by the scheme's rules, as in seqeval's strict mode. */
export function legalSpans(tags: readonly string[], scheme: TagScheme): Span[] {
  return tagsToSpans(tags).filter((span, index, spans) =>
    tagsOfSpan(spans, index, scheme).every((tag, offset) => tag === tags[span.start + offset]),
  );
}

/** Tells the scheme from the prefixes in use, IOB1 from BIO by how entities open, and IOE1 from IOE2 by how they close. */
export function detectScheme(sentences: readonly (readonly string[])[]): TagScheme {
  const prefixes = new Set<string>();
  let opensWithB = 0;
  let opensWithI = 0;
  let closesWithE = 0;
  for (const tags of sentences) {
    tags.forEach((tag, position) => {
      prefixes.add(tag[0]);
      if (tag[0] === "E" && tags[position + 1]?.slice(2) !== tag.slice(2)) closesWithE++;
      if (tag === "O" || tags[position - 1]?.slice(2) === tag.slice(2)) return;
      if (tag[0] === "B") opensWithB++;
      else opensWithI++;
    });
  }
  if (prefixes.has("M")) return "bmes";
  if (prefixes.has("L") || prefixes.has("U")) return "bilou";
  if (prefixes.has("E") && !prefixes.has("B") && !prefixes.has("S")) {
    return opensWithI > 10 * closesWithE ? "ioe1" : "ioe2";
  }
  if (prefixes.has("E") || prefixes.has("S")) return "bioes";
  if (prefixes.has("I") && !prefixes.has("B")) return "io";
  // A few stray B tags do not make an IOB1 file BIO.
  return opensWithI > 9 * opensWithB ? "iob1" : "bio";
}
