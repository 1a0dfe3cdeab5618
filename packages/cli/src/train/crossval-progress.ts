// Shows how cross-validation goes, on standard error: a line for each model, and between them a bar or a few more lines.
import type { CrossValidationOptions } from "@backtag/toolkit";
import { counted, note, warn } from "../io/output.js";
import { ENCODING_TASK, ProgressBar, TaskProgress } from "./progress.js";

/** The callbacks for `crossValidate`, and a function that takes the bar away. */
export function showProgress(): [CrossValidationOptions, () => void] {
  const bar = new ProgressBar();
  let epochs = 0;
  const encoding = new TaskProgress(ENCODING_TASK);
  const clear = (): void => {
    encoding.clear();
    bar.clear();
  };
  const callbacks: CrossValidationOptions = {
    onEncode: ({ fraction }) => encoding.show(fraction),
    onFold({ fold, folds, half, sentences }) {
      clear();
      note(`fold ${fold}/${folds}: training on ${counted(sentences, "sentence")}${half ? ", for the curve" : ""}`);
    },
    onStart({ settings, warnings }) {
      // Every fold has the same warnings, so only the first prints them.
      if (epochs === 0) for (const warning of warnings) warn(warning);
      epochs = settings.epochs;
    },
    onStep({ epoch, fraction, isFinal }) {
      if (!isFinal) bar.show((epoch - 1 + fraction) / epochs, `  epoch ${epoch}/${epochs}`);
    },
  };
  return [callbacks, clear];
}
