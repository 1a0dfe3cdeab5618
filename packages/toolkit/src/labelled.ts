// What a program may give as labels: sentences, texts with their entities, or results of `tag` that it has corrected.
import {
  amongTokens,
  countTypes,
  cutAtEdges,
  InputError,
  inText,
  type Sentence,
  type Span,
  spanKey,
  tokenize,
} from "@backtag/corpus";

/** A sentence, or a text with entities whose `start` and `end` are string indices, as `tag` gives them. */
export type Labelled = Sentence | { text: string; entities: readonly Span[] };

/** The entities that `tag` found in each result. The key is the result's `offsets`, which a shallow copy keeps. */
const asTagged = new WeakMap<object, Span[]>();

/**
 * Records what `tag` found. A result holds both `spans` and `entities`, and `sentencesFrom` must tell which of the two
 * the user has corrected.
 */
export function rememberResult<Result extends Required<Pick<Sentence, "spans" | "offsets">>>(result: Result): Result {
  asTagged.set(
    result.offsets,
    result.spans.map((span) => inText(span, result.offsets)),
  );
  return result;
}

/** Turns labelled records into sentences, and refuses malformed ones. `name` is what messages call the set. */
export function sentencesFrom(records: readonly Labelled[], name: string): Sentence[] {
  if (!Array.isArray(records)) {
    throw new InputError(`the ${name} set must be a list of sentences, such as parseCorpus(text).sentences`);
  }
  return records.map((record, i) => {
    const refuse = (cause: string): never => {
      throw new InputError(`sentence ${i} of the ${name} set ${cause}`);
    };
    const { text, entities, tokens, spans } = { ...record } as Sentence & { entities?: Span[] };
    const misplaced = tokens && spans?.find?.(({ end }) => end > tokens.length);
    if (misplaced)
      refuse(`has the span ${JSON.stringify(misplaced)}; spans count tokens, and entities count characters`);
    if (Array.isArray(entities) && typeof text === "string") return fromEntities(record as WithEntities, refuse);
    return tokens && spans ? (record as Sentence) : refuse("needs `tokens` and `spans`, or `text` and `entities`");
  });
}

type WithEntities = Partial<Sentence> & { text: string; entities: readonly Span[] };

function fromEntities(record: WithEntities, refuse: (cause: string) => never): Sentence {
  const { entities: given, ...rest } = record;
  const { text, spans, offsets: ownOffsets } = rest;
  let entities: readonly Span[] = given;
  if (spans && ownOffsets) {
    const ofSpans = spans.map((span) => inText(span, ownOffsets));
    const original = asTagged.get(ownOffsets);
    if (original && areSame(given, original)) entities = ofSpans;
    else if (!areSame(ofSpans, given) && !(original && areSame(ofSpans, original))) {
      refuse("has `spans` and `entities` that disagree; delete the ones that you did not correct");
    }
  }

  const sorted = entities.toSorted((a, b) => a.start - b.start);
  const bad = sorted.find(({ type, start, end, text: quoted }: Span & { text?: string }, i) => {
    // An entity's `text` may be out of date after a correction. If it differs but has the right length, the offsets are
    // shifted.
    if (!type || (quoted?.length === end - start && quoted !== text.slice(start, end))) return true;
    return !isInPlace(sorted, i, text.length) || !text.slice(start, end).trim();
  });
  if (bad)
    refuse(`has the entity ${JSON.stringify(bad)}; entities have a type, count string indices and do not overlap`);
  // Columns, token vectors and unknown tags have an entry for each token, so such tokens cannot be cut again.
  const keepsTokens = ownOffsets && (rest.columns?.length || rest.tokenVectors || rest.unknown);
  const offsets = keepsTokens ? ownOffsets : cutAtEdges(ownOffsets ?? tokenize(text).offsets, sorted);
  const placed = sorted.map(({ type, start, end }) => amongTokens<Span>({ type, start, end }, offsets));
  const inToken = sorted.find((_, i) => placed[i].cutsToken);
  if (inToken) refuse(`has the entity ${JSON.stringify(inToken)}, which begins or ends inside a token`);
  const tokens = offsets.map((range) => text.slice(...range));
  return { ...rest, tokens, offsets, spans: placed, isRaw: !ownOffsets || rest.isRaw };
}

/** Whether span `i` has whole-number ends, is not empty, follows the span before it, and ends within `length`. */
export function isInPlace(spans: readonly Span[], i: number, length: number): boolean {
  const { start, end } = spans[i];
  return [start, end].every(Number.isInteger) && start >= (spans[i - 1]?.end ?? 0) && start < end && end <= length;
}

function areSame(a: readonly Span[], b: readonly Span[]): boolean {
  return a.map(spanKey).sort().join() === b.map(spanKey).sort().join();
}

/** Refuses a new type that has white space at an edge, or is another spelling of a `known` type or of a new type. */
export function checkTypeSpellings(known: readonly string[], sentences: readonly Sentence[]): void {
  const keyOf = (type: string): string => type.normalize("NFKC").toLowerCase();
  const spellings = new Map(known.map((type) => [keyOf(type), type]));
  for (const type of countTypes(sentences).keys()) {
    const other = spellings.get(keyOf(type)) ?? type;
    spellings.set(keyOf(type), other);
    if ((other === type && type === type.trim()) || known.includes(type)) continue;
    const place = sentences.find(({ spans }) => spans.some((span) => span.type === type));
    if (type !== type.trim()) throw new InputError(`the type "${type}" has white space at an edge; remove it`, place);
    const whose = known.includes(other) ? "the model's type" : "the type";
    throw new InputError(
      `the type ${type} differs from ${whose} ${other} only in case or Unicode form; spell it ${other}`,
      place,
    );
  }
}

/** Turns labelled records into the gold sentences that a tagger is scored on, and checks their types. */
export function goldFor({ types }: { types: string[] }, records: readonly Labelled[]): Sentence[] {
  const gold = sentencesFrom(records, "gold");
  checkTypeSpellings(types, gold);
  return gold;
}
