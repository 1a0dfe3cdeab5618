import { type Corpus, InputError, parseCorpus, type Sentence } from "@backtag/ner";
import { nameOf, readBytes, readCorpus } from "../files.js";
import type { CorpusFlags } from "../flags.js";
import { warn } from "../output.js";
import { printScores, type ScoreFlags } from "../scores.js";

/** `backtag score GOLD [PREDICTED]` */
export async function run(
  goldPath: string,
  predictedPath: string | undefined,
  flags: CorpusFlags & ScoreFlags,
): Promise<void> {
  const alone = predictedPath === undefined;
  const path = predictedPath ?? goldPath;
  const goldBytes = await readBytes(goldPath);
  const bytes = alone ? goldBytes : await readBytes(path);
  const goldFlags = alone ? { ...flags, tagColumn: flags.tagColumn ?? -2 } : flags;
  const predictedFlags = alone ? { ...flags, tagColumn: -1 } : flags;

  const gold = await readCorpus(goldPath, goldFlags, goldBytes);
  const scheme =
    flags.scheme ?? schemeOfPredictions(gold, parseCorpus(bytes, { ...predictedFlags, file: nameOf(path) }));
  const predicted = await readCorpus(path, { ...predictedFlags, scheme }, bytes);
  checkAlignment(gold.sentences, predicted.sentences, nameOf(path));
  printScores(gold.sentences, predicted.sentences, flags);
}

/** Predictions that open entities with I- look like IO or IOB1, but beside BIO gold they are faulty BIO. */
function schemeOfPredictions(gold: Corpus, predicted: Corpus): CorpusFlags["scheme"] {
  return gold.scheme !== "offsets" && gold.scheme !== "io" && ["io", "iob1"].includes(predicted.scheme)
    ? gold.scheme
    : undefined;
}

/** Tags can be compared only position by position. Tokens that are merely spelled differently get a warning. */
function checkAlignment(gold: Sentence[], predicted: Sentence[], file: string): void {
  let differing = 0;
  let first = "";
  for (const [index, { tokens, line }] of predicted.slice(0, gold.length).entries()) {
    const wanted = gold[index].tokens;
    if (tokens.length !== wanted.length) {
      const cause = `this sentence has ${tokens.length} tokens, and the gold one at line ${gold[index].line} has ${wanted.length}`;
      throw new InputError(cause, { file, line });
    }
    tokens.forEach((token, position) => {
      if (token === wanted[position]) return;
      differing++;
      first ||= `${JSON.stringify(token)} for ${JSON.stringify(wanted[position])} in the sentence at line ${line}`;
    });
  }
  if (gold.length !== predicted.length) {
    throw new InputError(`it has ${predicted.length} sentences, and the gold file has ${gold.length}`, { file });
  }
  if (differing > 0) warn(`${file}: tokens that differ from the gold file's: ${differing}, first ${first}`);
}
