// The functions of `corpus` that take options, as users get them: a misspelt option is reported.
import { checkOptions } from "@backtag/autograd/internal";
import type {
  Corpus,
  CorpusOptions,
  FormatOptions,
  NameList,
  NameListOptions,
  Sentence,
  Span,
  TagScheme,
  VectorOptions,
  Vectors,
} from "@backtag/corpus";
import * as corpus from "@backtag/corpus";

/** Reads labelled sentences from the text or bytes of a file. Throws an `InputError` that names the line at fault. */
export function parseCorpus(input: string | Uint8Array, options?: CorpusOptions): Corpus {
  const ofColumns = ["tokenColumn", "tagColumn", "featureColumns"] as const;
  checkOptions("parseCorpus", options, [
    "file",
    "encoding",
    "layout",
    "scheme",
    ...ofColumns,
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
  return corpus.formatCorpus(sentences, checkOptions("formatCorpus", options, ["to", "scheme", "unknownTag", "lossy"]));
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

/** Cuts a text into tokens by the default rules, for the time before there is a model. `offsets` are string indices. */
export function tokenize(text: string): Required<Pick<Sentence, "tokens" | "offsets">> {
  return corpus.tokenize(text);
}
