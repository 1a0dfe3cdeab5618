// Adding a type to a model. A file that labels only the new type says O where it means "not the new type".
// Read literally, it would teach the model to stop finding the old types.
import { countTokens, countTypes, InputError, type Sentence } from "@backtag/corpus";
import type { Label } from "@backtag/crf";
import type { Example, SpanReading } from "@backtag/ner";
import { readingsOf } from "../model/scores.js";
import type { Tagger } from "../tagger.js";
import type { TrainOptions } from "./options.js";

/** An entity that the old model finds with at least this confidence becomes a label. */
const MIN_CONFIDENCE = 0.5;

/**
 * A type is nearly unlabelled if the old model finds `times` as many unlabelled entities of it as there are labels. The
 * count is estimated from `sample` sentences.
 */
const NEARLY_UNLABELLED = { sample: 500, times: 10 };

/** Refuses sentences that label an old type only here and there, since their other Os would make the model forget it. */
export function refuseForgetting(sentences: readonly Sentence[], from?: Tagger): void {
  const labelled = countTypes(sentences);
  const maxUnlabelled = (type: string): number => NEARLY_UNLABELLED.times * ((labelled.get(type) ?? Infinity) + 1);
  const tokens = countTokens(sentences);
  if (!from?.types.some((type) => maxUnlabelled(type) < tokens)) return;
  const step = Math.ceil(sentences.length / NEARLY_UNLABELLED.sample);
  const sample = sentences.filter((_, i) => i % step === 0);
  const sure = predictOldTypes(from, sample, []).map(({ spans, confidences }) => ({
    spans: spans.filter((_, j) => confidences[j] >= MIN_CONFIDENCE),
  }));
  for (const [type, found] of countTypes(sure)) {
    if (step * found <= maxUnlabelled(type)) continue;
    const cause = `the sentences label ${labelled.get(type)} of the type ${type}, and the model to go on from finds about ${step * found} more`;
    const advice = `label them all, or remove every ${type} label to keep the type as it is`;
    throw new InputError(`${cause}, which it would unlearn; ${advice}. If the labels are right, give --partial`);
  }
}

/** The types of the model to go on from that the sentences never label. */
export function unlabelledTypes(sentences: readonly Sentence[], from?: Tagger): string[] {
  const labelled = countTypes(sentences);
  return from?.types.filter((type) => !labelled.has(type)) ?? [];
}

/**
 * With `partial`, labels the types that `file` never labels. The old model's confident entities become labels. The
 * tokens of its other entities may have any tag except those of the types that the file does label.
 */
export function withOldTypes(
  sentences: readonly Sentence[],
  file: readonly Sentence[],
  { from, partial }: TrainOptions,
): readonly Example[] {
  if (!from || !partial) return sentences;
  const labelled = [...countTypes(file).keys()];
  return predictOldTypes(from, sentences, labelled).map(({ spans, confidences }, i) => {
    const sentence = sentences[i];
    const sure = spans.filter((_, j) => confidences[j] >= MIN_CONFIDENCE);
    const doubtful = spans
      .filter((span) => !sure.includes(span))
      .flatMap(({ start, end }) => Array.from({ length: end - start }, (_, t) => start + t));
    return {
      ...sentence,
      spans: [...sentence.spans, ...sure].sort((a, b) => a.start - b.start),
      unknown: [...(sentence.unknown ?? []), ...doubtful].sort((a, b) => a - b),
      ruledOut: sentence.unknown?.length ? [] : labelled,
    };
  });
}

/** Predicts entities of the types that are not `labelled`, among the tokens that the sentences tag as O. */
function predictOldTypes(old: Tagger, sentences: readonly Sentence[], labelled: string[]): SpanReading[] {
  const others = old.model.tags.flatMap((tag, id) => (id > 0 && labelled.includes(tag.slice(2)) ? [] : id));
  const pins = sentences.map(({ tokens, spans, unknown = [] }) => {
    const labels: Label[] = tokens.map(() => others);
    for (const { start, end } of spans) labels.fill(0, start, end);
    for (const t of unknown) labels[t] = 0;
    return labels;
  });
  return readingsOf(old.decoder(), sentences, undefined, pins).map(([best]) => best);
}
