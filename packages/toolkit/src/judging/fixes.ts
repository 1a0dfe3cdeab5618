// Proposes corrections to a sentence's labels, with their probabilities by a tagger that has not seen the sentence.
import { noGrad, reshape } from "@backtag/autograd";
import { type Sentence, type Span, shifted, spanKey, spansToTags, tagsToSpans } from "@backtag/corpus";
import type { TaggerDecoder } from "../model/scores.js";

/** A correction for the tokens from `start` to `end`. No given or proposed entity crosses those edges. */
export interface Fix {
  start: number;
  end: number;
  given: Span[];
  proposed: Span[];
  /** The CRF's exact probabilities of the two runs of tags, each summed over all ways to tag the rest. */
  givenProbability: number;
  proposedProbability: number;
}

type Change = Omit<Fix, "givenProbability" | "proposedProbability">;

/** Tries each entity as every other type and as no entity, and the best path wherever it departs from the labels. */
export function weighFixes(decoder: TaggerDecoder, sentence: Sentence): Fix[] {
  const { crf, model } = decoder;
  const { types } = model.description;
  const { spans, unknown = [] } = sentence;
  return noGrad(() => {
    const scores = decoder.emissions([sentence]);
    const emissions = reshape(scores, [1, ...scores.shape]); // [1, tokens, tags]
    const lengths = [sentence.tokens.length];
    const predicted = tagsToSpans(crf.decode(emissions, lengths)[0].path.map((tag) => model.tags[tag]));
    const ofEntities = spans.flatMap((span): Change[] => {
      const others = types.filter((type) => type !== span.type).map((type) => [{ ...span, type }]);
      return [...others, []].map((proposed) => ({ start: span.start, end: span.end, given: [span], proposed }));
    });
    // An entity beside an unknown tag may reach into it, and a type that the model has never met cannot be judged.
    const fixes = [...ofEntities, ...conflicts(spans, predicted)].filter(
      ({ start, end, given }) =>
        !unknown.some((t) => t >= start - 1 && t <= end) && given.every(({ type }) => types.includes(type)),
    );
    const runs = fixes.flatMap((fix) =>
      [fix.given, fix.proposed].map((some) => ({
        start: fix.start,
        tags: tagsOf(fix, some).map((tag) => model.tags.indexOf(tag)),
      })),
    );
    const [probabilities] = crf.spanProbabilities(emissions, lengths, { spans: [runs] });
    return fixes.map((fix, i) => ({
      ...fix,
      givenProbability: probabilities[2 * i],
      proposedProbability: probabilities[2 * i + 1],
    }));
  });
}

/** The BIOES tags of a fix's tokens, if these were their entities. */
export function tagsOf({ start, end }: Change, spans: readonly Span[]): string[] {
  const within = spans.map((span) => shifted(span, -start));
  return spansToTags(within, end - start, "bioes");
}

/** Finds the stretches in which two sets of entities differ. Overlapping entities are merged into one stretch. */
function conflicts(given: readonly Span[], predicted: readonly Span[]): Change[] {
  const onlyIn = (some: readonly Span[], others: readonly Span[], side: "given" | "proposed") => {
    const shared = new Set(others.map(spanKey));
    return some.filter((span) => !shared.has(spanKey(span))).map((span) => ({ span, side }));
  };
  const differing = [...onlyIn(given, predicted, "given"), ...onlyIn(predicted, given, "proposed")];
  const fixes: Change[] = [];
  for (const { span, side } of differing.sort((a, b) => a.span.start - b.span.start)) {
    const { start, end } = span;
    if (start >= (fixes.at(-1)?.end ?? 0)) fixes.push({ start, end, given: [], proposed: [] });
    const fix = fixes[fixes.length - 1];
    fix.end = Math.max(fix.end, end);
    fix[side].push(span);
  }
  return fixes;
}
