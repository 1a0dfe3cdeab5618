// Shows how training goes, on standard error: a line for each epoch, and on a terminal a bar beneath them.
import type { EpochReport, StepReport } from "@backtag/toolkit";
import { Presets, SingleBar } from "cli-progress";
import { note } from "../io/output.js";

const HAS_BAR = process.stderr.isTTY && process.env.TERM !== "dumb";
const SECONDS_BETWEEN_LINES = 10;

/** Shows a label and a bar on a terminal. Anywhere else, it prints the label as a line from time to time. */
export class ProgressBar {
  // With `linewrap`, a long line is cut. Without it, a killed run would leave the terminal's wrapping off.
  private readonly bar = new SingleBar(
    { format: "{label}  {bar}", barsize: 16, clearOnComplete: true, linewrap: true },
    Presets.shades_classic,
  );
  private lastLineAt = performance.now();

  show(fraction: number, label: string): void {
    if (this.bar.isActive) this.bar.update(fraction, { label });
    else if (HAS_BAR) this.bar.start(1, fraction, { label });
    else if (performance.now() - this.lastLineAt > 1000 * SECONDS_BETWEEN_LINES) {
      note(label);
      this.lastLineAt = performance.now();
    }
  }

  /** Takes the bar away, so that a message can be printed. */
  clear(): void {
    this.bar.stop();
    this.lastLineAt = performance.now();
  }
}

/** Announces a long task when it begins, and then shows the percentage that is done. */
export class TaskProgress extends ProgressBar {
  private hasBegun = false;

  constructor(private readonly task: string) {
    super();
  }

  override show(fraction: number): void {
    if (!this.hasBegun) {
      this.clear();
      note(`${this.task}.`);
      this.hasBegun = true;
    }
    if (fraction >= 1) this.clear();
    else super.show(fraction, `  ${Math.floor(100 * fraction)}%`);
  }
}

export const ENCODING_TASK = "Encoding the sentences with the transformer";

/** Prints a line for each epoch, and shows a bar during the epoch. */
export class TrainingProgress extends ProgressBar {
  private began = performance.now();
  private readonly epochsBefore: number;
  private devF1: number | null;
  private isFinal = false;

  /** `history` has the epochs that a resumed run has already done. */
  constructor(
    private readonly epochs: number,
    history: EpochReport[],
  ) {
    super();
    this.epochsBefore = history.length;
    this.devF1 = history.at(-1)?.devF1 ?? null;
  }

  /** The time before this call does not count towards the time that is left. */
  restartClock(): void {
    this.began = performance.now();
  }

  step({ epoch, fraction, loss, tokensPerSecond, isFinal }: StepReport): void {
    if (isFinal && !this.isFinal) {
      this.clear();
      note("The best epoch's model now learns from the held-out sentences too.");
      this.isFinal = true;
    }
    if (!HAS_BAR) return;
    const done = isFinal ? fraction * this.epochs : epoch - 1 + fraction;
    const figures = isFinal
      ? "all sentences"
      : `${this.describe(epoch, loss, tokensPerSecond)}  ${this.timeLeft(done)}`;
    this.show(done / this.epochs, figures);
  }

  epoch({ epoch, loss, devF1, bestEpoch, tokensPerSecond }: EpochReport): void {
    this.devF1 = devF1;
    this.clear();
    const left = HAS_BAR || epoch === this.epochs ? "" : `  ${this.timeLeft(epoch)}`;
    const best = devF1 !== null && bestEpoch === epoch ? "  best" : "";
    note(this.describe(epoch, loss, tokensPerSecond) + left + best);
  }

  private describe(epoch: number, loss: number, tokensPerSecond: number): string {
    const count = `${String(epoch).padStart(String(this.epochs).length)}/${this.epochs}`;
    const f1 = this.devF1 === null ? "" : `  F1 ${this.devF1.toFixed(1).padStart(4)}`;
    const rate = tokensPerSecond < 1000 ? tokensPerSecond.toFixed(0) : `${(tokensPerSecond / 1000).toFixed(1)}k`;
    return `epoch ${count}  loss ${loss.toFixed(3).padStart(6)}${f1} ${rate.padStart(6)} tok/s`;
  }

  /** Estimates the time that the remaining epochs will take. Early stopping may end the run sooner. */
  private timeLeft(done: number): string {
    const secondsInEpoch = (performance.now() - this.began) / 1000 / (done - this.epochsBefore);
    const seconds = Math.ceil(secondsInEpoch * (this.epochs - done));
    return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")} left`;
  }
}
