// Checking the sentences, and holding some out as a dev set.

import { Random } from "@backtag/autograd";
import {
  areStrings,
  countEntities,
  countTokens,
  countTypes,
  cutAt,
  groupCopies,
  InputError,
  LIMITS,
  retokenized,
  type Sentence,
  sentenceStarts,
  sentencesOf,
} from "@backtag/corpus";
import { isInPlace } from "../labelled.js";
import type { Description } from "../model/description.js";
import { mayHaveLearnt } from "../model/learnt.js";
import type { Settings } from "../settings.js";
import type { TrainOptions } from "./options.js";

function problemWith(
  { tokens, spans, columns = [], text, offsets }: Sentence,
  columnCount: number,
): string | undefined {
  if (!areStrings(tokens) || !Array.isArray(spans)) {
    return "needs `tokens`, a list of strings, and `spans`, a list of entities; or else `text` and `entities`";
  }
  const isText = text !== undefined && offsets?.length === tokens.length;
  if (!isText && tokens.length > LIMITS.tokensInSentence)
    return `has more than the limit of ${LIMITS.tokensInSentence} tokens`;
  if (columns.length !== columnCount || columns.some((column) => column.length !== tokens.length)) {
    return `needs ${columnCount} extra columns, each with an entry for every token`;
  }
  const bad = spans.find(({ type }, i) => !type || typeof type !== "string" || !isInPlace(spans, i, tokens.length));
  return (
    bad && `has the span ${JSON.stringify(bad)}; spans have a type, count tokens, come in order and do not overlap`
  );
}

/** Refuses malformed sentences. The readers make none, but a user's program may. */
export function checkSentences(name: string, sentences: readonly Sentence[], columnCount: number): void {
  sentences.forEach((sentence, i) => {
    const problem = problemWith(sentence, columnCount);
    if (problem) throw new InputError(`sentence ${i} of the ${name} set ${problem}`);
  });
  const [tokens, types] = [countTokens(sentences), countTypes(sentences).size];
  if (tokens === 0) throw new InputError(`the ${name} set has no sentences`);
  if (tokens > LIMITS.tokensInCorpus)
    throw new InputError(`the ${name} set has over ${LIMITS.tokensInCorpus} tokens, the limit`);
  if (types > LIMITS.types)
    throw new InputError(`the ${name} set has ${types} types, and the limit is ${LIMITS.types}`);
}

/** With fewer dev entities than this, F1 varies by over ten points by chance, so choosing an epoch by it does harm. */
export const MIN_DEV_ENTITIES = 80;

type Split = Record<"train" | "dev", readonly Sentence[]>;

/**
 * Cuts the records into training and dev sentences. `format` is the format version of the release that began the run.
 */
export function split(
  records: readonly Sentence[],
  dev: readonly Sentence[] | "none" | undefined,
  { splitting, settings, columns }: Description,
  format: number,
  from?: Description,
): Split {
  const forTraining = (record: Sentence): Sentence[] =>
    format < 2 ? [record] : sentencesOf(format < 3 ? record : retokenized(record, splitting, "training"), splitting);
  const train = records.filter(({ tokens }) => tokens.length > 0).flatMap(forTraining);
  if (dev === undefined)
    return holdOut(train, format < 3 ? train.map((_, i) => [i]) : unlearntGroups(train, from), settings);
  if (dev === "none") return { train, dev: [] };
  checkSentences("dev", dev, columns);
  // A dev set is cut without looking at its labels, as new text would be.
  const forScoring = (record: Sentence): Sentence[] => {
    const cut = retokenized(record, splitting, "scoring");
    return cutAt(cut, sentenceStarts(cut, splitting));
  };
  return { train, dev: dev.flatMap(format < 3 ? forTraining : forScoring) };
}

/** Groups the indices of equal sentences, and leaves out the sentences that the model `from` has learnt. */
export function unlearntGroups(sentences: readonly Sentence[], from?: Description): number[][] {
  const isLearnt = mayHaveLearnt(from);
  return groupCopies(sentences).filter(([first]) => !isLearnt(sentences[first]));
}

/**
 * Holds out `devShare` of the sentences, as one consecutive run from each quarter. Neighbouring sentences mention the
 * same names, so a scattered dev set would reward memorising. For the same reason, each of the `groups` of equal
 * sentences stays together. If either side would have no entity, nothing is held out.
 */
function holdOut(sentences: readonly Sentence[], groups: number[][], { devShare, seed }: Settings): Split {
  const random = new Random(`${seed} dev`);
  const count = Math.floor(devShare * groups.length);
  const heldGroups: number[][] = [];
  for (let quarter = 0; quarter < 4; quarter++) {
    const [from, to] = [quarter, quarter + 1].map((edge) => Math.floor((edge * groups.length) / 4));
    const length = Math.min(Math.floor(((quarter + 1) * count) / 4) - heldGroups.length, to - from);
    const start = from + random.int(to - from - length + 1);
    for (let i = start; i < start + length; i++) heldGroups.push(groups[i]);
  }
  const held = new Set(heldGroups.flat());
  const train = sentences.filter((_, i) => !held.has(i));
  const dev = sentences.filter((_, i) => held.has(i));
  return countEntities(dev) > 0 && countEntities(train) > 0 ? { train, dev } : { train: sentences, dev: [] };
}

/** Warns if the dev set is missing, or too small to choose an epoch by. */
export function devSetWarnings(
  dev: readonly Sentence[],
  { devShare }: Partial<Settings>,
  options: TrainOptions,
): string[] {
  const entities = countEntities(dev);
  if (options.dev === "none" || entities >= MIN_DEV_ENTITIES) return [];
  if (dev.length === 0) {
    const outcome = "so tuning is skipped: all the sentences are trained on, and the last epoch is kept";
    return devShare === 0 ? [] : [`too few entities to hold some out, ${outcome}`];
  }
  const few = `the dev set has ${entities} ${entities === 1 ? "entity" : "entities"}, and under ${MIN_DEV_ENTITIES}`;
  return [`${few} its F1 and its choice of epoch are largely luck; such sentences do more good in the training set`];
}

/** FNV-1a of what training reads of the sentences, to tell whether a checkpoint belongs to them. */
export function fingerprint(sentences: readonly Sentence[], withVectors: boolean): number {
  let hash = 0x811c9dc5;
  for (const { tokens, spans, unknown = [], columns = [], tokenVectors = [] } of sentences) {
    const parts = [tokens, spans.map(({ type, start, end }) => [type, start, end]), unknown, columns];
    const text = JSON.stringify(parts) + (withVectors ? tokenVectors.map((vector) => vector[0]) : "");
    for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  }
  return hash >>> 0;
}
