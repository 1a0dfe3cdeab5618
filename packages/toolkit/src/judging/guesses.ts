// What a tagger finds in labelled records, each entity with its confidence.
import { amongTokens, isRawText, type Sentence, type Span, type TagInput } from "@backtag/corpus";
import { findInRecords } from "../model/passages.js";
import { readingsOf } from "../model/scores.js";
import type { Tagger, TagOptions } from "../tagger.js";

/** A predicted entity. Positions count tokens. */
export interface Guess extends Span {
  /** The model's probability that exactly these tokens are an entity of this type. */
  confidence: number;
}

type Unlabelled = Omit<Sentence, "spans">;

/** The rules and the threshold with which a tagger is used. */
export interface AssessOptions extends Omit<TagOptions, "nBest"> {
  /** Leaves out the entities whose confidence is below this. */
  minConfidence?: number;
}

/** Gives a labelled record as input for `tag`: its text if it is raw text, or else its tokens. */
export function inputOf(record: Unlabelled): TagInput {
  return isRawText(record) ? record.text : record;
}

/** The predicted entities of each record. */
export function guessEntities(tagger: Tagger, records: readonly Unlabelled[], options: AssessOptions = {}): Guess[][] {
  const { minConfidence = 0, ...rules } = options;
  const hasRules = rules.force || rules.forbid || rules.ruleTable;
  const guesses = hasRules ? guessWithRules(tagger, records, rules) : guessWithoutRules(tagger, records);
  return guesses.map((some) => some.filter(({ confidence }) => confidence >= minConfidence));
}

function guessWithRules(tagger: Tagger, records: readonly Unlabelled[], rules: TagOptions): Guess[][] {
  return tagger.tagAll(records.map(inputOf), rules).map(({ spans, entities }, i) => {
    const record = records[i];
    return entities.map(({ type, start, end, confidence }, j) =>
      isRawText(record) ? amongTokens({ type, start, end, confidence }, record.offsets) : { ...spans[j], confidence },
    );
  });
}

function guessWithoutRules(tagger: Tagger, records: readonly Unlabelled[]): Guess[][] {
  return findInRecords(records, tagger.description.splitting, (sentences) =>
    readingsOf(tagger.decoder(), sentences).map(([{ spans, confidences }]) =>
      spans.map((span, j) => ({ ...span, confidence: confidences[j] })),
    ),
  );
}
