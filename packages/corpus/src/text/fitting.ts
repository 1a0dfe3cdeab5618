// Fits a splitting to a corpus's labels, so that whatever was labelled can be found in raw text.
import { countEach, type Sentence, type Span } from "../sentence.js";
import { findEndings, insideOf } from "./documents.js";
import { contextsAtStop, contextsInToken, isException, learnExceptions } from "./exceptions.js";
import { joined } from "./input.js";
import { amongTokens, firstThat, inText, type TextRecord } from "./labelled.js";
import { type Splitting, tokenize } from "./tokenize.js";

/**
 * Records are units, such as references or addresses, if most are short and yet this fraction of them has a stop
 * between its entities. A text of up to twice the longest record's tokens is then taken for one.
 */
const UNITS = { fewestRecords: 10, withStops: 0.1, typicalTokens: 80, mostTokens: 250 };

/** Adds the exceptions that these records' entities need to those that `splitting` has. */
export function fitToLabels(splitting: Splitting, records: readonly Sentence[]): Splitting {
  const texts = records.filter(hasText);
  const withCuts = { ...splitting, cuts: [...(splitting.cuts ?? []), ...learnCuts(splitting, texts)] };
  // Sentences that came as tokens also show which stops their entities hold.
  const tokenized = records.map((record) => asTokenized(record, withCuts));
  const tokenizedTexts = tokenized.filter((_, i) => hasText(records[i]));
  const unitTokens = splitting.unitTokens ?? learnUnitTokens(withCuts, tokenizedTexts);
  const withUnits = { ...withCuts, unitTokens };
  return { ...withUnits, bridges: [...(splitting.bridges ?? []), ...learnBridges(withUnits, tokenized)] };
}

function hasText(record: Sentence): record is TextRecord {
  return record.text !== undefined && record.offsets?.length === record.tokens.length;
}

function learnCuts(splitting: Splitting, records: readonly TextRecord[]): string[] {
  const uncut = { ...splitting, cuts: [] };
  const counts = new Map<string, number>();
  const needed = records.flatMap((record) => {
    const { tokens, offsets } = tokenize(record.text, uncut);
    for (const [token, times] of countEach(tokens)) counts.set(token, (counts.get(token) ?? 0) + times);
    const edges = record.spans.map((span) => inText(span, record.offsets)).flatMap(({ start, end }) => [start, end]);
    return edges.flatMap((edge) => {
      const t = firstThat(offsets, ([, to]) => to > edge);
      return offsets[t]?.[0] < edge ? [contextsInToken(tokens[t], edge - offsets[t][0])] : [];
    });
  });
  return learnExceptions(unmet(needed, splitting.cuts), function* () {
    for (const [token, times] of counts)
      for (let at = 1; at < token.length; at++) yield [contextsInToken(token, at), times];
  });
}

/** The record's text, or else its tokens joined into one, as `splitting` cuts it. */
function asTokenized(record: Sentence, splitting: Splitting): TextRecord {
  const source = hasText(record) ? record : joined(record.tokens, splitting.unit === "words" ? " " : "");
  const { tokens, offsets } = tokenize(source.text, splitting);
  const moved = (span: Span): Span => amongTokens(inText(span, source.offsets), offsets);
  return { text: source.text, tokens, offsets, spans: tokens.length > 0 ? record.spans.map(moved) : [] };
}

function learnUnitTokens(splitting: Splitting, records: readonly TextRecord[]): number {
  const lengths = records.map(({ tokens }) => tokens.length).sort((a, b) => a - b);
  if (records.length < UNITS.fewestRecords || lengths[lengths.length >> 1] > UNITS.typicalTokens) return 0;
  const withStops = records.filter((record) => {
    const inside = insideOf(record.spans, record.tokens.length);
    return findEndings(record, splitting).some(({ t, isBreak }) => !isBreak && !inside[t]);
  });
  const areUnits = withStops.length >= UNITS.withStops * records.length;
  return areUnits ? Math.min(2 * lengths[lengths.length - 1], UNITS.mostTokens) : 0;
}

function learnBridges(splitting: Splitting, records: readonly TextRecord[]): string[] {
  const needed: string[][] = [];
  const all: [string[], number][] = [];
  for (const [i, record] of records.entries()) {
    const { tokens, spans } = record;
    const inside = insideOf(spans, tokens.length);
    for (const { t, isBreak } of findEndings(record, splitting)) {
      const contexts = contextsAtStop(tokens, t, isBreak);
      all.push([contexts, 1]);
      if (inside[t]) needed.push(contexts);
    }
    // The end of a record shows what a true end of a sentence looks like.
    const [last, next] = [tokens.slice(-2), records[i + 1]?.tokens[0]];
    if (last.length > 0 && next) all.push([contextsAtStop([...last, next], last.length, false), 1]);
  }
  return learnExceptions(unmet(needed, splitting.bridges), () => all);
}

function unmet(places: string[][], exceptions: readonly string[] = []): string[][] {
  return places.filter((contexts) => !isException(exceptions, contexts));
}
