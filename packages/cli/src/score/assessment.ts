// What `eval` and `crossval` say beyond the table of scores.
import type { Assessment, Comparison, Difference, LearningCurve, Suspect } from "@backtag/toolkit";
import type { FileSentence } from "../io/corpora.js";
import { counted } from "../io/output.js";
import { formatTable } from "../io/table.js";
import { formatMistakes, inContext, placeOf } from "./mistakes.js";

const CONFUSIONS_SHOWN = 10;
/** How many mistakes of each kind are listed without `--errors`. */
const CHANGES_SHOWN = 3;

/** The interval, the records that are entirely right, the confused types and the thresholds. */
export function formatAssessment(assessment: Omit<Assessment, "errors">): string {
  const { f1, interval, exactMatch, confusions, thresholds } = assessment;
  const { records, correct, share } = exactMatch;
  const confused = confusions
    .slice(0, CONFUSIONS_SHOWN)
    .map(({ gold, predicted, count }) => [gold ?? "(none)", predicted ?? "(none)", count]);
  const byThreshold = thresholds.map(({ threshold, precision, recall, f1, predicted }) => {
    const rates = [predicted > 0 ? precision.toFixed(2) : "-", recall.toFixed(2), f1.toFixed(2)];
    return [threshold.toFixed(2), ...rates, predicted];
  });
  return [
    `F1 is ${f1.toFixed(2)}, with a 95% interval of ${formatRange(interval)}.\n` +
      `Entirely right: ${correct} of ${counted(records, "record")} (${share.toFixed(2)}%).`,
    ...(confused.length > 0 ? [formatTable([["gold", "taken for", "times"], ...confused], [0, 1])] : []),
    formatTable([["min confidence", "precision", "recall", "F1", "predicted"], ...byThreshold]),
  ].join("\n\n");
}

/** Lists the mistakes that only one of two models makes, and says whether the difference is significant. */
export function formatComparison(
  comparison: Comparison,
  names: string[],
  gold: FileSentence[],
  listsAll?: boolean,
): string {
  const { f1, otherF1, difference, significant, mended, broken } = comparison;
  const [ours, theirs] = names;
  const most = listsAll ? Infinity : CHANGES_SHOWN;
  const list = (title: string, mistakes: Comparison["mended"]): string =>
    mistakes.length === 0
      ? ""
      : `${title}\n${formatMistakes(mistakes, gold, most)
          .replace(/^\S+: 0\n\n?/gm, "")
          .trimEnd()}\n\n`;
  const hint = Math.max(mended.length, broken.length) > most ? " --errors lists them all." : "";
  const verdict = significant
    ? `${difference > 0 ? ours : theirs} is better, by more than the luck of these sentences.`
    : "The difference could be the luck of these sentences.";
  return [
    list(`Mended: only ${theirs} makes these mistakes.`, mended) +
      list(`Broken: only ${ours} makes these mistakes.`, broken) +
      `Against ${theirs}, ${ours} mends ${counted(mended.length, "mistake")} and makes ${counted(broken.length, "new one")}.${hint}`,
    `F1 is ${f1.toFixed(2)} against ${otherF1.toFixed(2)}: ${formatDifference(comparison)}.`,
    verdict,
  ].join("\n");
}

export function formatCurve(curve: LearningCurve): string {
  const [half, all] = curve.points.map(
    ({ sentences, f1 }) => `${f1.toFixed(2)} from ${counted(sentences, "sentence")}`,
  );
  const verdicts = {
    true: "More labels should still help.",
    false: "More labels of the same kind will gain little.",
    null: "These are too few labels to tell whether more would help.",
  };
  return `F1 is ${half} and ${all}: ${formatDifference(curve)}.\n${verdicts[`${curve.moreWouldHelp}`]}`;
}

/** Lists the labels that may be wrong. `count` is their total, including those that are not listed. */
export function formatSuspects(suspects: Suspect[], count: number, sentences: FileSentence[]): string {
  if (count === 0) return "No label looks wrong.";
  const lines = suspects.flatMap((suspect) => {
    const { sentence, given, proposed, elsewhere } = suspect;
    const { tokens } = sentences[sentence];
    const place = placeOf(sentences[sentence], sentence);
    const times = (count: number): string => (count > 0 ? `  (${counted(count, "time")} elsewhere)` : "");
    return [
      `  ${place}  labelled  ${inContext(tokens, given, suspect)}${times(elsewhere.given)}`,
      `  ${" ".repeat(place.length)}  proposed  ${inContext(tokens, proposed, suspect)}${times(elsewhere.proposed)}`,
    ];
  });
  const share = suspects.length < count ? `${suspects.length} of ${count}; --suspects N lists more` : count;
  return [`Labels that may be wrong, the likeliest first (${share}):`, ...lines].join("\n");
}

function formatDifference({ difference, interval, pValue }: Difference): string {
  const p = pValue < 0.001 ? "p < 0.001" : `p = ${pValue.toFixed(3)}`;
  return `a difference of ${difference.toFixed(2)} (95% interval ${formatRange(interval)}, ${p})`;
}

function formatRange([low, high]: [number, number]): string {
  return `${low.toFixed(1)} to ${high.toFixed(1)}`;
}
