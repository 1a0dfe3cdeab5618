// Shows how cross-validation goes, on standard error: a line for each model, and between them a bar or a few more lines.
import type { CrossValidationOptions } from "@backtag/toolkit";
import { counted, note, warn } from "../io/output.js";
import { canShowBar, ENCODING, FractionDisplay, makeBar, SECONDS_BETWEEN_LINES } from "../train/progress.js";

/** The callbacks for `crossValidate`, and a function that takes the bar away. */
export function showProgress(): [CrossValidationOptions, () => void] {
  const [hasBar, bar] = [canShowBar(), makeBar("  {epoch}  {bar}")];
  let [epochs, lastLine] = [0, 0];
  const encoding = new FractionDisplay(ENCODING);
  const clear = (): void => {
    encoding.clear();
    bar.stop();
  };
  const callbacks: CrossValidationOptions = {
    onEncode: ({ fraction }) => encoding.show(fraction),
    onFold({ fold, folds, half, sentences }) {
      clear();
      note(`fold ${fold}/${folds}: training on ${counted(sentences, "sentence")}${half ? ", for the curve" : ""}`);
      lastLine = performance.now();
    },
    onStart({ settings, warnings }) {
      // The later models would say the same.
      if (epochs === 0) for (const warning of warnings) warn(warning);
      epochs = settings.epochs;
    },
    onStep({ epoch, fraction, isFinal }) {
      if (isFinal) return;
      const [done, shown] = [epoch - 1 + fraction, { epoch: `epoch ${epoch}/${epochs}` }];
      if (bar.isActive) bar.update(done, shown);
      else if (hasBar) bar.start(epochs, done, shown);
      else if (performance.now() - lastLine > 1000 * SECONDS_BETWEEN_LINES) {
        note(`  ${shown.epoch}`);
        lastLine = performance.now();
      }
    },
  };
  return [callbacks, clear];
}
