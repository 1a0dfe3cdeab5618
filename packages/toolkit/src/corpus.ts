// Wraps the public functions of `corpus`, so that they refuse a misspelt option and accept corrected results of `tag`.
import { checkOptions } from "@backtag/autograd/internal";
import type {
  Corpus,
  CorpusOptions,
  FormatOptions,
  Mistake,
  NameList,
  NameListOptions,
  Scores,
  Sentence,
  Span,
  TagScheme,
  VectorOptions,
  Vectors,
} from "@backtag/corpus";
import * as corpus from "@backtag/corpus";
import { type Labelled, sentencesFrom } from "./labelled.js";

/** Reads labelled sentences from the text or bytes of a file. Throws an `InputError` that names the line at fault. */
export function parseCorpus(input: string | Uint8Array, options?: CorpusOptions): Corpus {
  const columnOptions = ["tokenColumn", "tagColumn", "featureColumns"] as const;
  checkOptions("parseCorpus", options, [
    "file",
    "encoding",
    "layout",
    "scheme",
    ...columnOptions,
    "labels",
    "unknownTag",
    "outsideTag",
    "text",
    "strict",
    "offsets",
    "entityKeys",
    "unchecked",
    "lossy",
  ]);
  checkOptions("parseCorpus's entityKeys", options?.entityKeys, ["start", "end", "type", "text"]);
  return corpus.parseCorpus(input, options);
}

/** Reads lines of a name, a tab and a type, or spaCy's patterns, from the text or bytes of a file. */
export function parseNames(input: string | Uint8Array, options?: NameListOptions): NameList {
  return corpus.parseNames(input, checkOptions("parseNames", options, ["file", "encoding", "types"]));
}

/** Writes sentences as text that `parseCorpus` reads back. */
export function formatCorpus(sentences: readonly Sentence[], options: FormatOptions): string {
  checkOptions("formatCorpus", options, ["to", "scheme", "unknownTag", "lossy"]);
  return corpus.formatCorpus(sentencesFrom(sentences, "given"), options);
}

/** Scores entities as conlleval does: one is correct when its type and both of its ends are. */
export function score(
  gold: readonly Pick<Sentence, "spans" | "overlapping">[],
  predicted: readonly Pick<Sentence, "spans" | "overlapping">[],
): Scores {
  return corpus.score(...comparable(gold, predicted));
}

/** Lists what the predictions got wrong, in the order of the text. Each wrong entity is in exactly one mistake. */
export function findMistakes<Some extends Span>(
  gold: readonly Pick<Sentence, "spans" | "overlapping">[],
  predicted: readonly { spans: Some[]; overlapping?: Some[] }[],
): Mistake<Some>[] {
  return corpus.findMistakes(...comparable(gold, predicted));
}

type Scored = Pick<Sentence, "spans" | "overlapping"> & { tokens?: string[] };

/** Applies corrections to gold results of `tag`. Spans count tokens, so it refuses two sides whose tokens differ. */
function comparable<Some extends Scored>(
  given: readonly Scored[],
  predicted: readonly Some[],
): [Scored[], readonly Some[]] {
  const gold = given.map((one) => ("entities" in one ? sentencesFrom([one as Labelled], "gold")[0] : one));
  for (const [i, { tokens }] of gold.entries()) {
    const others = predicted[i]?.tokens;
    if (!tokens || !others || gold.length !== predicted.length) continue;
    const differing = tokens.filter((token, t) => token.toLowerCase() !== others[t]?.toLowerCase());
    if (tokens.length === others.length && differing.length <= tokens.length / 2) continue;
    const advice = "tag the gold sentences themselves, in their order, or use tagger.evaluate";
    throw new corpus.InputError(`sentence ${i} has other tokens in the predictions than in the gold set; ${advice}`);
  }
  return [gold, predicted];
}

/** Reads a vector file from chunks of its bytes. Only the rows that are kept are parsed and held in memory. */
export function readVectors(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  options: VectorOptions,
): Promise<Vectors> {
  return corpus.readVectors(chunks, checkOptions("readVectors", options, ["words", "maxVectors", "entry", "file"]));
}

/**
 * Finds the entities in tags such as `O` and `B-PER`, of any scheme. It is lenient, as conlleval is: `O I-PER` holds
 * an entity. With `strict`, as in seqeval, only the entities that are spelled by that scheme's rules count.
 */
export function tagsToSpans(tags: readonly string[], options?: { strict?: TagScheme }): Span[] {
  const { strict } = { ...checkOptions("tagsToSpans", options, ["strict"]) };
  if (strict === undefined) return corpus.tagsToSpans(tags);
  if (corpus.SCHEMES.includes(strict)) return corpus.legalSpans(tags, strict);
  throw new corpus.InputError(`strict must be one of ${corpus.SCHEMES.join(", ")}, not ${JSON.stringify(strict)}`);
}

/** Cuts a text into tokens by the default rules, which need no model. `offsets` are string indices. */
export function tokenize(text: string): Required<Pick<Sentence, "tokens" | "offsets">> {
  return corpus.tokenize(text);
}
