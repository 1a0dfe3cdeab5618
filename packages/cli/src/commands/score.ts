import { type Corpus, InputError, parseCorpus, type Sentence } from "@backtag/ner";
import { countTypes, judgeable } from "@backtag/ner/internal";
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
  align(gold.sentences, predicted.sentences, nameOf(path));
  const [goldTypes, types] = [gold, predicted].map(({ sentences }) => [...countTypes(sentences).keys()]);
  if (goldTypes.length > 0 && types.length > 0 && !types.some((type) => goldTypes.includes(type))) {
    warn(`no predicted type (such as ${types[0]}) is a gold type (such as ${goldTypes[0]})`);
  }
  const guesses = predicted.sentences.map(({ spans }) => spans);
  printScores(gold.sentences, judgeable(gold.sentences, guesses), flags);
}

/** Predictions that open entities with I- look like IO or IOB1, but beside BIO gold they are faulty BIO. */
function schemeOfPredictions(gold: Corpus, predicted: Corpus): CorpusFlags["scheme"] {
  return gold.scheme !== "offsets" && gold.scheme !== "io" && ["io", "iob1"].includes(predicted.scheme)
    ? gold.scheme
    : undefined;
}

/** Tags are compared position by position. Tokens that are merely spelled differently get a warning. */
function align(gold: Sentence[], predicted: Sentence[], file: string): void {
  let differing = 0;
  let first = "";
  for (const [index, sentence] of predicted.slice(0, gold.length).entries()) {
    if (sentence.tokens.join("") === gold[index].tokens.join("")) splitAlike(gold[index], sentence);
    const { tokens, line } = sentence;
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

/** Cuts two tokenisations of the same characters wherever either has a cut, so that their spans can be compared. */
function splitAlike(...sentences: Sentence[]): void {
  const characters = sentences[0].tokens.join("");
  const edgesOf = ({ tokens }: Sentence): number[] => {
    const edges = [0];
    for (const token of tokens) edges.push(edges[edges.length - 1] + token.length);
    return edges;
  };
  const cuts = [...new Set(sentences.flatMap(edgesOf))].sort((a, b) => a - b);
  const positions = new Map(cuts.map((cut, position) => [cut, position]));
  for (const sentence of sentences) {
    const moved = edgesOf(sentence).map((edge) => positions.get(edge) ?? 0);
    sentence.spans = sentence.spans.map(({ type, start, end }) => ({ type, start: moved[start], end: moved[end] }));
    sentence.unknown = sentence.unknown?.flatMap((position) =>
      Array.from({ length: moved[position + 1] - moved[position] }, (_, piece) => moved[position] + piece),
    );
    sentence.tokens = cuts.slice(1).map((end, position) => characters.slice(cuts[position], end));
  }
}
