import { countTokens, countTypes, type Sentence } from "@backtag/corpus";
import type { Guess } from "@backtag/toolkit";
import { assessGuesses, checkTypeSpellings, compareGuesses, hashOf, unsharedTypes } from "@backtag/toolkit/internal";
import { readCorpus } from "../io/corpora.js";
import { nameOf, readBytes } from "../io/files.js";
import { listFiles } from "../io/folders.js";
import { checkColumns, type LoadedModel, loadModel } from "../io/models.js";
import { type Pins, type RuleFlags, readPins, ruleFiles } from "../io/names.js";
import { note, print, warn } from "../io/output.js";
import { formatAssessment, formatComparison } from "../score/assessment.js";
import { describeMistakes } from "../score/mistakes.js";
import { printScores, type ScoreFlags } from "../score/report.js";
import { TaggerPool } from "../threads/pool.js";
import { DEFAULT_THREADS } from "../threads/start.js";

type EvalFlags = ScoreFlags & RuleFlags & { against?: string; threads?: number };

/** A thread with fewer tokens than this would take longer to start than to tag them. */
const TOKENS_FOR_THREAD = 20_000;

/** `backtag eval MODEL GOLD...` */
export async function run(modelPath: string, goldPaths: string[], flags: EvalFlags): Promise<void> {
  const modelPaths = flags.against === undefined ? [modelPath] : [modelPath, flags.against];
  const names = modelPaths.map(nameOf);
  const model = await loadModel(modelPath);
  const other = flags.against === undefined ? undefined : await loadModel(flags.against);
  const ignored = other ? unsharedTypes(model.tagger, other.tagger) : [];
  if (ignored.length > 0) warn(`types that only one model has are left out of the comparison: ${ignored.join(", ")}`);

  const [pins, otherPins] = await readPins(other ? [model.tagger, other.tagger] : [model.tagger], flags);
  const paths = listFiles(goldPaths, { except: [...modelPaths, ...ruleFiles(flags)] });
  const bytes = paths.length === 1 ? await readBytes(paths[0]) : undefined;
  const readGoldFor = async ({ tagger }: LoadedModel, name?: string): Promise<Sentence[]> => {
    const { sentences } = await readCorpus(paths, flags, { remembered: tagger.description.featureColumns, bytes });
    checkColumns(tagger, sentences[0].columns?.length ?? 0, "name them with --feature-columns", name);
    return sentences;
  };
  const gold = await readGoldFor(model);
  const known = new Set(pins.ruleTable?.typeNames ?? model.tagger.types);
  checkTypeSpellings([...known], gold);
  const missingTypes = [...countTypes(gold)].flatMap(([type, count]) => (known.has(type) ? [] : `${type} (${count})`));
  if (missingTypes.length > 0) warn(`types that the model lacks count as missed: ${missingTypes.join(", ")}`);
  const learnt = new Set(model.tagger.description.learnt);
  const seen = gold.filter((sentence) => learnt.has(hashOf(sentence))).length;
  if (seen > 0) note(`The model was trained on ${seen} of these ${gold.length} records, so new text may score lower.`);

  const began = performance.now();
  const guesses = await guessAll(model, pins, gold, flags);
  const tokensPerSecond = (1000 * countTokens(gold)) / (performance.now() - began);
  const result = { ...assessGuesses(gold, guesses), tokensPerSecond };
  const otherGold = other && !takeSameColumns(model, other) ? await readGoldFor(other, names[1]) : gold;
  const otherGuesses = other && (await guessAll(other, otherPins, otherGold, flags));
  const comparison = otherGuesses && compareGuesses(gold, guesses, otherGuesses, ignored);
  const against = comparison && {
    ...comparison,
    mended: describeMistakes(comparison.mended, gold),
    broken: describeMistakes(comparison.broken, gold),
  };
  printScores(gold, { ...result, against }, flags);
  if (flags.json) return;
  print(`\n${formatAssessment(result)}`);
  if (comparison) print(`\n${formatComparison(comparison, names, gold, flags.errors)}`);
  note(`${countTokens(gold)} tokens, at ${Math.round(tokensPerSecond)} a second`);
}

/** Whether two models take the same extra columns of a file. */
function takeSameColumns(...models: LoadedModel[]): boolean {
  const [a, b] = models.map(({ tagger: { description } }) =>
    JSON.stringify([description.columns, description.featureColumns]),
  );
  return a === b;
}

async function guessAll(model: LoadedModel, pins: Pins, sentences: Sentence[], flags: EvalFlags): Promise<Guess[][]> {
  const tokens = countTokens(sentences);
  const mostThreads = flags.threads ?? DEFAULT_THREADS;
  const threads = Math.min(mostThreads, Math.max(1, Math.floor(tokens / TOKENS_FOR_THREAD)));
  const pool = new TaggerPool(model, mostThreads, pins);
  const size = Math.ceil(sentences.length / threads);
  const parts = Array.from({ length: threads }, (_, i) => sentences.slice(i * size, (i + 1) * size));
  const results = await Promise.all(parts.map((part) => pool.next(threads).guess(part, flags.minConfidence)));
  return results.flat();
}
