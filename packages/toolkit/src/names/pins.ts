// Forced and forbidden names in a text. They pin tags, so the CRF's answers are exact among the paths that are left.
import { amongTokens, cutAtEdges, type Passage, type Span, sentenceOf } from "@backtag/corpus";
import type { Label } from "@backtag/crf";
import type { SpanReading } from "@backtag/ner";
import type { Description } from "../model/description.js";
import type { TaggerModel } from "../model/model.js";
import { type Match, prefixAt } from "./match.js";
import { findPatterns } from "./patterns.js";
import { KeyHash, keyOf, type Rule, type RuleTable, rulesAt, spells, UNSPACED } from "./rules.js";

type Placed = Passage & Required<Pick<Passage, "text" | "offsets">>;

/** A passage, the forced names among its tokens, and the tags that each token may have. */
interface Pinned {
  sentence: Placed;
  forced: Match<Rule>[];
  labels: Label[];
}

/** A token, or a part of a token that a name may begin or end with. `from` and `to` are its place in the text. */
interface Piece {
  text: string;
  token: number;
  from: number;
  to: number;
}

const WORD = String.raw`[\p{L}\p{M}\p{N}]`;
/** The places inside a token where a word ends or begins. "O'Neil", "U.S.A", "AT&T" and "3.14" have none. */
const WORD_EDGE = new RegExp(
  [
    String.raw`(?<=${WORD})(?=\p{P}{1,9}$|['’][sS]$)`,
    String.raw`(?<=^\p{P}{1,9})(?=${WORD})`,
    String.raw`(?<=${WORD})(?=[-‐‑–/]\p{L})|(?<=${WORD}[-‐‑–/])(?=\p{L})`,
    String.raw`(?<=${UNSPACED})(?!\p{M})|(?=${UNSPACED})(?!\p{M})`,
  ].join("|"),
  "u",
);
const WEB_ADDRESS = /^www\.|:\/\/|.@/i;
/** Two tokens that touch like this are parts of one word or number. */
const ONE_WORD = /(?<=\p{Cased}\p{M}?)\p{Cased}|(?<=\p{N})\p{N}/uy;

/** The pieces of a passage, and every match among them, whether or not it overlaps another. */
function findMatches(
  description: Description,
  table: RuleTable,
  given: Placed,
  isRaw: boolean,
): { pieces: Piece[]; matches: Match<Rule>[] } {
  const inText = given.tokens.length > 0 ? findPatterns(table.patterns, given.text) : [];
  const pieces = piecesOf(given, isRaw, inText);
  const ranges = pieces.map(({ from, to }): [number, number] => [from, to]);
  const ofPatterns = inText.map((match) => amongTokens(match, ranges)).filter(({ cutsToken }) => !cutsToken);
  return { pieces, matches: [...findListedNames(table, description, given.text, pieces, isRaw), ...ofPatterns] };
}

/** For an excerpt of a long text: its tokens as `pin` cuts them, and the runs of tokens that a name may lie across. */
export function namesInExcerpt(
  description: Description,
  table: RuleTable,
  excerpt: Placed,
): { sentence: Placed; together: Omit<Span, "type">[] } {
  const { pieces, matches } = findMatches(description, table, excerpt, true);
  const { sentence } = cutTokens(excerpt, pieces, resolveOverlaps(matches, pieces), description);
  const together = matches.map(({ start, end }) =>
    amongTokens({ type: "", start: pieces[start].from, end: pieces[end - 1].to }, sentence.offsets),
  );
  // A name may also run over either edge of the excerpt. It has no more tokens than characters.
  const { length } = sentence.tokens;
  const edges = [
    { start: 0, end: table.longest + 1 },
    { start: Math.max(0, length - table.longest - 1), end: length },
  ];
  return { sentence, together: [...together, ...edges] };
}

/** Finds the names in a passage. The tokens of raw text are cut where a name begins or ends inside one. */
export function pin(model: TaggerModel, table: RuleTable, given: Placed, isRaw: boolean): Pinned {
  const { tags, description } = model;
  const { pieces, matches: all } = findMatches(description, table, given, isRaw);
  const matches = resolveOverlaps(all, pieces);
  const { sentence, tokenAt } = cutTokens(given, pieces, matches, description);
  const labels: Label[] = sentence.tokens.map(() => null);
  const forced: Match<Rule>[] = [];
  // The forced names come last, and replace the bans on their tokens.
  for (const { start, end, meaning: rule } of matches) {
    const match = { start: tokenAt[start], end: tokenAt[end], meaning: rule };
    if (rule.isForced) forced.push(match);
    for (let t = match.start; t < match.end; t++) {
      labels[t] = rule.isForced
        ? forcedTag(model, { ...match, type: rule.type as string }, t)
        : ((labels[t] as number[] | null) ?? [...tags.keys()]).filter((id) => !bans(rule, tags[id].slice(2)));
    }
  }
  return { sentence, forced, labels };
}

/** The id of the tag of token `t` in an entity. If the model lacks the entity's type, the tag is O. */
export function forcedTag({ tags }: TaggerModel, span: Span, t: number): number {
  return Math.max(0, tags.indexOf(`${prefixAt(span, t)}-${span.type}`));
}

/** Whether a forbidden name rules out a type. The tag O has none. */
function bans(rule: Rule, type: string | undefined): boolean {
  return rule.type ? rule.type === type : Boolean(type);
}

/**
 * Cuts the tokens of raw text into pieces, at the edges of words and of the patterns' matches, even inside a web
 * address. Tokens that were given as tokens stay whole.
 */
function piecesOf({ text, tokens, offsets }: Placed, isRaw: boolean, matches: Span[]): Piece[] {
  if (!isRaw) return offsets.map(([from, to], token) => ({ text: tokens[token], token, from, to }));
  const ranges = tokens.flatMap((whole, token): [number, number][] => {
    if (/^\w+$/.test(whole) || WEB_ADDRESS.test(whole)) return [offsets[token]];
    let [at] = offsets[token];
    return whole.split(WORD_EDGE).map(({ length }) => {
      at += length;
      return [at - length, at];
    });
  });
  let token = 0;
  return cutAtEdges(ranges, matches).map(([from, to]) => {
    while (offsets[token][1] < to) token++;
    return { text: text.slice(from, to), token, from, to };
  });
}

/** Adds to a reading the forced names that the model has no tags for. */
export function withForced(reading: SpanReading, forced: Match<Rule>[], types: string[]): SpanReading {
  const added = forced.flatMap(({ start, end, meaning: { type = "" } }) =>
    types.includes(type) ? [] : { span: { type, start, end }, confidence: 1 },
  );
  const all = reading.spans
    .map((span, i) => ({ span, confidence: reading.confidences[i] }))
    .concat(added)
    .sort((a, b) => a.span.start - b.span.start);
  return { ...reading, spans: all.map(({ span }) => span), confidences: all.map(({ confidence }) => confidence) };
}

/** Every run of pieces that spells a name. */
function findListedNames(
  table: RuleTable,
  description: Description,
  text: string,
  pieces: Piece[],
  isRaw: boolean,
): Match<Rule>[] {
  const keys = pieces.map((piece) => keyOf(piece.text));
  const isInWord = (at: number): boolean => {
    ONE_WORD.lastIndex = at;
    return isRaw && ONE_WORD.test(text);
  };
  const matches: Match<Rule>[] = [];
  for (let start = 0; start < pieces.length; start++) {
    const hash = new KeyHash();
    for (let last = start; last < pieces.length; last++) {
      const before = hash.length;
      if (!hash.add(keys[last], table.beginnings) || hash.length === 0) break;
      for (const rule of hash.length > before ? rulesAt(table, hash.value) : []) {
        const { from } = pieces[start];
        const { to } = pieces[last];
        // A name may hold a full stop, but not the end of a paragraph.
        if (isInWord(from) || isInWord(to) || /\n\s*\n/.test(text.slice(from, to))) continue;
        const run = pieces.slice(start, last + 1);
        const written = run.map((piece, i) => (piece.from === run[i - 1]?.to ? "" : " ") + piece.text).join("");
        if (spells(written, rule, description)) matches.push({ start, end: last + 1, meaning: rule });
      }
    }
  }
  return matches;
}

/**
 * Keeps all the forbidden matches, followed by each forced match that a longer or earlier match does not contradict.
 */
function resolveOverlaps(matches: Match<Rule>[], pieces: Piece[]): Match<Rule>[] {
  const tokensIn = ({ start, end }: Match<Rule>): number => pieces[end - 1].token - pieces[start].token;
  const rulesOn: Rule[][] = new Array(pieces.length);
  const [banned, forced]: Match<Rule>[][] = [[], []];
  for (const match of matches.sort((a, b) => tokensIn(b) - tokensIn(a) || a.start - b.start || b.end - a.end)) {
    const { start, end, meaning: rule } = match;
    const others = rulesOn.slice(start, end).flat();
    if (rule.isForced && others.some((other) => other.isForced || bans(other, rule.type))) continue;
    (rule.isForced ? forced : banned).push(match);
    for (let p = start; p < end; p++) rulesOn[p] = [...(rulesOn[p] ?? []), rule];
  }
  return [...banned, ...forced];
}

/** Cuts the tokens at the edges of the matches. `tokenAt[p]` is the new token that begins with piece `p`. */
function cutTokens(
  given: Placed,
  pieces: Piece[],
  matches: Match<Rule>[],
  { splitting }: Description,
): { sentence: Placed; tokenAt: number[] } {
  const edges = new Set(matches.flatMap(({ start, end }) => [start, end]));
  const sentence: Placed = { ...given, tokens: [], offsets: [] };
  const tokenAt = [0];
  for (let first = 0, end = 1; end <= pieces.length; end++) {
    const { token, from } = pieces[first];
    const { to } = pieces[end - 1];
    if (pieces[end]?.token === token && !edges.has(end)) continue;
    const isWhole = from === given.offsets[token][0] && to === given.offsets[token][1];
    // What is left of "Oslo-based" is two tokens.
    const part = isWhole
      ? { tokens: [given.tokens[token]], offsets: [[0, to - from]] }
      : sentenceOf(given.text.slice(from, to), splitting);
    for (const [t, [start, stop]] of part.offsets.entries()) {
      sentence.tokens.push(part.tokens[t]);
      sentence.offsets.push([from + start, from + stop]);
    }
    tokenAt[end] = sentence.tokens.length;
    first = end;
  }
  return { sentence, tokenAt };
}
