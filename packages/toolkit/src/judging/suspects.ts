// Ranks the labels that are most likely to be wrong.
import { countEach, type Sentence, spansToTags } from "@backtag/corpus";
import { type Fix, tagsOf } from "./fixes.js";

/** The weight of a name's other mentions. Most of them lie in the same fold, so the model has not seen them. */
const WEIGHT_OF_MENTIONS = 4;
/** The penalty for a fix that adds, removes or resizes an entity. Models get those wrong more often than types. */
const COST_OF_NEW_ENDS = 2;
/** Keeps the logarithm of a probability finite. */
const MIN_PROBABILITY = 1e-30;

/** Labels that may be wrong, and the proposed fix: replace the entities `given` by those `proposed`. Either may be empty. */
export interface Suspect extends Fix {
  /** The index of the sentence. */
  sentence: number;
  /** How often the same tokens occur elsewhere in the corpus, labelled as given and as proposed. */
  elsewhere: { given: number; proposed: number };
  /** The evidence for the fix, which orders the list. It is above 0, and is no probability. */
  score: number;
}

/** The fixes whose evidence is positive, the strongest first, and at most one for any token. */
export function rankSuspects(sentences: readonly Sentence[], fixes: readonly Fix[][]): Suspect[] {
  const labellingsOf = mentionCounter(sentences);
  const suspects = fixes.flatMap((ofSentence, sentence) => {
    const weighed = ofSentence.map((fix): Suspect => {
      const labellings = labellingsOf(sentences[sentence].tokens.slice(fix.start, fix.end));
      const [given, proposed] = [fix.given, fix.proposed].map((spans) => labellings.get(tagsOf(fix, spans).join(" ")));
      // This mention is one of those counted.
      const elsewhere = { given: (given as number) - 1, proposed: proposed ?? 0 };
      return { sentence, ...fix, elsewhere, score: evidenceFor(fix, elsewhere) };
    });
    const kept: Suspect[] = [];
    for (const suspect of weighed.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score)) {
      if (!kept.some(({ start, end }) => start < suspect.end && suspect.start < end)) kept.push(suspect);
    }
    return kept;
  });
  return suspects.sort((a, b) => b.score - a.score);
}

/** The log odds of the fix against the given labels, by the model and by the other mentions. */
function evidenceFor(fix: Fix, elsewhere: Suspect["elsewhere"]): number {
  const { start, end, given, proposed, givenProbability, proposedProbability } = fix;
  const logOdds = Math.log(
    Math.max(proposedProbability, MIN_PROBABILITY) / Math.max(givenProbability, MIN_PROBABILITY),
  );
  // Each token of a name adds to the odds as if it were independent evidence, so long names would fill the list.
  const fromModel = logOdds / Math.sqrt(end - start);
  const fromMentions = Math.log((elsewhere.proposed + 0.5) / (elsewhere.given + 0.5));
  const keepsEnds = [given, proposed].every(([span]) => span?.start === start && span.end === end);
  return fromModel + WEIGHT_OF_MENTIONS * fromMentions - (keepsEnds ? 0 : COST_OF_NEW_ENDS);
}

/** Makes a function that counts the ways in which a run of tokens is tagged, wherever it occurs with known tags. */
function mentionCounter(sentences: readonly Sentence[]): (run: string[]) => Map<string, number> {
  const tags = sentences.map(({ tokens, spans, unknown = [] }) => {
    const spelled = spansToTags(spans, tokens.length, "bioes");
    for (const t of unknown) spelled[t] = "?";
    return spelled;
  });
  const places = new Map<string, [sentence: number, position: number][]>();
  for (const [sentence, { tokens }] of sentences.entries()) {
    for (const [position, token] of tokens.entries()) {
      if (!places.has(token)) places.set(token, []);
      places.get(token)?.push([sentence, position]);
    }
  }
  const counted = new Map<string, Map<string, number>>();
  return (run) => {
    const key = JSON.stringify(run);
    let counts = counted.get(key);
    if (!counts) {
      const mentions = (places.get(run[0]) ?? []).filter(([sentence, start]) =>
        run.every((token, i) => sentences[sentence].tokens[start + i] === token),
      );
      counts = countEach(
        mentions.map(([sentence, start]) => tags[sentence].slice(start, start + run.length).join(" ")),
      );
      counted.set(key, counts);
    }
    return counts;
  };
}
