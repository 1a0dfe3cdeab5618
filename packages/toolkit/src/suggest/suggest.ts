import { checkOptions } from "@backtag/autograd/internal";
import { InputError, type TagInput } from "@backtag/corpus";
import type { Tagged, Tagger } from "../tagger.js";
import { yieldToEvents } from "../training/meter.js";
import { type Found, Shortlist, sentencesIn } from "./shortlist.js";

/** About this many of the pool's sentences are scored at a time, and fewer if other work is waiting. */
const SENTENCES_IN_BATCH = 500;
const SENTENCES_BETWEEN_PAUSES = 25;

/** The options of `suggest`. */
export interface SuggestOptions {
  /** How many sentences. There are fewer if the pool has too few that are new. */
  count: number;
  /** Sentences that are labelled already. Neither they nor their near-duplicates are suggested. */
  labelled?: Iterable<TagInput>;
}

/** A sentence to label, with the model's own entities for you to correct. */
export interface Suggestion extends Tagged {
  /** Which of the pool's inputs it is from, from 0. */
  index: number;
  /** Where its `text` begins in that input's, as a string index. */
  start: number;
  /** The entropy of its tags for each token to be read. Words that earlier suggestions have count less. */
  worth: number;
}

type Place = Pick<Suggestion, "index" | "start">;

/** Chooses the sentences of a pool whose labels would teach a tagger most for each token read, best first. */
export function suggest(tagger: Tagger, pool: Iterable<TagInput>, options: SuggestOptions): Suggestion[] {
  const steps = rank(tagger, pool, options, SENTENCES_IN_BATCH);
  for (;;) {
    const { done, value } = steps.next();
    if (done) return value;
  }
}

/** The same as `suggest`, with pauses in which the thread can do its other work. */
export async function suggestAsync(
  tagger: Tagger,
  pool: Iterable<TagInput>,
  options: SuggestOptions,
): Promise<Suggestion[]> {
  for (const steps = rank(tagger, pool, options, SENTENCES_BETWEEN_PAUSES); ; await yieldToEvents()) {
    const { done, value } = steps.next();
    if (done) return value;
  }
}

/** Ranks the pool and returns the suggestions. It yields after each batch, so that the caller can pause. */
function* rank(
  tagger: Tagger,
  pool: Iterable<TagInput>,
  options: SuggestOptions,
  batchSize: number,
): Generator<void, Suggestion[]> {
  const { count, labelled = [] } = { ...checkOptions("suggest", options, ["count", "labelled"]) };
  if (!Number.isInteger(count) || count < 1) {
    throw new InputError(`suggest: count must be a whole number from 1, not ${count}`);
  }
  // A string is iterable too, and each of its characters would pass for a text.
  if (typeof pool === "string" || typeof labelled === "string" || !pool?.[Symbol.iterator]) {
    throw new InputError("suggest: the pool and the labelled sentences must be lists; for one text, write [text]");
  }
  const shortlist = new Shortlist<Place>(tagger, count, labelled);
  const batch: Found<Place>[] = [];
  let index = 0;
  for (const input of pool) {
    for (const { sentence, start } of sentencesIn(tagger, input)) batch.push({ sentence, source: { index, start } });
    index++;
    if (batch.length < batchSize) continue;
    shortlist.add(batch.splice(0));
    yield;
  }
  shortlist.add(batch);
  if (shortlist.sentences === 0) throw new InputError("suggest: the pool has no sentences to choose from");

  const chosen = shortlist.choose();
  return tagger
    .tagAll(chosen.map(({ sentence }) => sentence))
    .map((tagged, i) => ({ ...tagged, ...chosen[i].source, worth: chosen[i].worth }));
}
