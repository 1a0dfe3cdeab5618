// The work of `tag` and `eval` that any thread can do.
import { InputError, type Tokens } from "@backtag/corpus";
import type { Guess, Tagged, Tagger } from "@backtag/toolkit";
import { guessEntities, inputOf } from "@backtag/toolkit/internal";
import type { Pins } from "../io/names.js";
import { FORMATS, type Format, type Output } from "./formats.js";
import type { Item } from "./items.js";
import { findSlowPattern } from "./slow-patterns.js";

/** Some items of one file, and how to tag and write them. */
export interface Batch {
  items: Item[];
  file: string;
  /** Whether the output says which file each record came from. */
  showsFile: boolean;
  isDocument: boolean;
  format: Format;
  nBest?: number;
  minConfidence?: number;
}

/** The output for each item, up to the first that was refused, if one was. */
export interface Outcome {
  outputs: Output[];
  refusal?: string;
}

export interface TaggingTasks {
  tag(batch: Batch): Outcome;
  guess(sentences: Tokens[], minConfidence?: number): Guess[][];
}

export function taggingTasks(tagger: Tagger, pins: Pins = {}): TaggingTasks {
  const { splitting } = tagger.description;
  return {
    tag(batch) {
      const { items, file } = batch;
      const inputs = items.map(({ input }) => input);
      const slow = findSlowPattern(pins, inputs, splitting);
      if (!slow) return tag(tagger, pins, batch);
      const before = tag(tagger, pins, { ...batch, items: items.slice(0, slow.index) });
      return { refusal: new InputError(slow.error.message, { file, line: items[slow.index].line }).message, ...before };
    },
    guess(sentences, minConfidence) {
      const slow = pins.ruleTable && findSlowPattern(pins, sentences.map(inputOf), splitting);
      if (slow) throw slow.error;
      return guessEntities(tagger, sentences, { ...pins, minConfidence });
    },
  };
}

/** Tags and formats the items of a batch, up to the first item that the tagger refuses. */
function tag(tagger: Tagger, pins: Pins, batch: Batch): Outcome {
  const { items, file, showsFile, isDocument, format, nBest } = batch;
  try {
    const inputs = items.map(({ input }) => input);
    const outputs = tagger.tagAll(inputs, { nBest, ...pins }).map((tagged, i) => {
      const { piece, rest } = items[i];
      return FORMATS[format].record(keepConfident(tagged, batch), {
        ...(piece ?? { before: 0, isLast: true }),
        splitting: isDocument ? tagger.description.splitting : undefined,
        rest: { ...(showsFile && { file }), ...rest },
      });
    });
    return { outputs };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    if (items.length === 1) {
      return { outputs: [], refusal: new InputError(error.message, { file, line: items[0].line }).message };
    }
    // Tag each half separately, to find the item that was refused.
    const first = tag(tagger, pins, { ...batch, items: items.slice(0, items.length >> 1) });
    if (first.refusal) return first;
    const second = tag(tagger, pins, { ...batch, items: items.slice(items.length >> 1) });
    return { ...second, outputs: [...first.outputs, ...second.outputs] };
  }
}

/**
 * Drops the entities below --min-confidence.
 * The readings of --n-best keep theirs, or their probabilities would be wrong.
 */
function keepConfident(tagged: Tagged, { minConfidence }: Batch): Tagged {
  if (!minConfidence) return tagged;
  const isKept = (_: unknown, i: number): boolean => tagged.entities[i].confidence >= minConfidence;
  return { ...tagged, spans: tagged.spans.filter(isKept), entities: tagged.entities.filter(isKept) };
}
