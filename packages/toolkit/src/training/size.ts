// Refuses, before it starts, a run that could not be finished or saved.
import { InputError, LIMITS, type Sentence } from "@backtag/corpus";
import type { Description } from "../model/description.js";
import { TaggerModel } from "../model/model.js";

/** What an entry takes in the header besides its own characters: a comma, and two escaped quotation marks. */
const ENTRY_OVERHEAD = 5;

export function checkSize(description: Description, sentences: readonly Sentence[]): void {
  const { settings, vocabularies } = description;
  let header = 0;
  for (const entries of Object.values(vocabularies))
    for (const { length } of entries) header += length + ENTRY_OVERHEAD;
  if (header > LIMITS.vocabularyCharacters) {
    const limit = `the limit of ${LIMITS.vocabularyCharacters / 1e6} million characters`;
    throw new InputError(`the distinct words and features pass ${limit}; is the text divided into tokens?`);
  }

  const model = new TaggerModel(description, { blank: true });
  const mostTokens = Math.floor(LIMITS.scoresInSentence / model.tags.length);
  const long = sentences.find(({ tokens }) => tokens.length > mostTokens);
  if (long) {
    const which = long.line === undefined ? "a sentence" : `the sentence at line ${long.line}`;
    const limit = `with ${description.types.length} entity types the limit is ${mostTokens}`;
    throw new InputError(`${which} has ${long.tokens.length} tokens, and ${limit}; divide it`);
  }

  // A checkpoint has the weights that train, the best so far, their average, and the optimiser's tables.
  const optimizerCopies = settings.optimizer === "adam" ? 2 : Number(settings.momentum > 0);
  const copies = 2 + Number(settings.averaging > 0) + optimizerCopies;
  const bytes = { model: header, checkpoint: header };
  for (const { data, requiresGrad } of model.namedParameters().values()) {
    bytes.model += data.byteLength;
    if (requiresGrad) bytes.checkpoint += copies * data.byteLength;
  }
  for (const [file, size] of Object.entries(bytes)) {
    if (size <= LIMITS.modelBytes) continue;
    const excess = `the ${file} would take ${(size / 1e9).toFixed(2)} GB, and the limit is ${LIMITS.modelBytes / 1e9} GB`;
    throw new InputError(`${excess}; lower --word-size, --bigram-size, --hidden-size or --max-vectors`);
  }
}
