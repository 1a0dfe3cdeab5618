import { crossValidate, type Suspect } from "@backtag/toolkit";
import type { FileSentence } from "../io/corpora.js";
import { print, printJson, warn } from "../io/output.js";
import { formatAssessment, formatCurve, formatSuspects } from "../score/assessment.js";
import { describeEntity } from "../score/mistakes.js";
import { formatScores } from "../score/report.js";
import { DEFAULT_THREADS } from "../threads/start.js";
import { showProgress } from "../train/crossval-progress.js";
import { findInputs, type InputFlags, readInputs } from "../train/inputs.js";
import { startWorkers } from "../workers.js";

type CrossvalFlags = InputFlags & {
  folds?: number;
  curve: boolean;
  suspects?: number;
  threads?: number;
  json?: boolean;
};

const SUSPECTS_SHOWN = 20;

/** `backtag crossval FILE...` */
export async function run(paths: string[], flags: CrossvalFlags): Promise<void> {
  const { folds, curve, threads = DEFAULT_THREADS } = flags;
  const workers = startWorkers(threads - 1);
  const [sentences, options] = await readInputs(findInputs(paths, flags), flags);
  const [progress, clear] = showProgress();
  const result = await crossValidate(sentences, { ...options, ...progress, folds, curve, workers }).finally(clear);
  for (const warning of result.warnings) warn(warning);

  const suspects = result.suspects.slice(0, flags.suspects ?? (flags.json ? Infinity : SUSPECTS_SHOWN));
  if (flags.json) return printJson({ ...result, suspects: suspects.map((one) => describeSuspect(one, sentences)) });
  const parts = [
    formatSuspects(suspects, result.suspects.length, sentences),
    formatScores(result),
    formatAssessment(result),
    ...(result.curve ? [formatCurve(result.curve)] : []),
  ];
  print(parts.join("\n\n"));
}

function describeSuspect(suspect: Suspect, sentences: FileSentence[]): object {
  const { tokens, file, line } = sentences[suspect.sentence];
  const [given, proposed] = [suspect.given, suspect.proposed].map((spans) =>
    spans.map((span) => describeEntity(span, tokens)),
  );
  return { file, line, text: tokens.slice(suspect.start, suspect.end).join(" "), ...suspect, given, proposed };
}
