// Shows how training goes, on standard error: a line for each epoch, and on a terminal a bar beneath them.
import type { EpochReport, StepReport } from "@backtag/toolkit";
import { Presets, SingleBar } from "cli-progress";
import { note } from "../io/output.js";

export function canShowBar(): boolean {
  return process.stderr.isTTY && process.env.TERM !== "dumb";
}

/** With `linewrap`, a long line is cut. Without it, a killed run would leave the terminal's wrapping off. */
export function makeBar(format: string): SingleBar {
  return new SingleBar({ format, barsize: 16, clearOnComplete: true, linewrap: true }, Presets.shades_classic);
}

/** Where there is no bar, work that takes long says this often how far it has come. */
export const SECONDS_BETWEEN_LINES = 10;

/** Announces a long task when it begins, and then shows a bar or an occasional line. */
export class FractionDisplay {
  private readonly bar = makeBar("  {percentage}%  {bar}");
  private lastLine?: number;

  constructor(private readonly task: string) {}

  show(fraction: number): void {
    if (this.lastLine === undefined) {
      note(`${this.task}.`);
      this.lastLine = performance.now();
    }
    if (fraction >= 1) this.clear();
    else if (this.bar.isActive) this.bar.update(fraction);
    else if (canShowBar()) this.bar.start(1, fraction);
    else if (performance.now() - this.lastLine > 1000 * SECONDS_BETWEEN_LINES) {
      note(`  ${Math.floor(100 * fraction)}%`);
      this.lastLine = performance.now();
    }
  }

  clear(): void {
    this.bar.stop();
  }
}

export const ENCODING = "Encoding the sentences with the transformer";

export class ProgressDisplay {
  private readonly hasBar = canShowBar();
  private readonly bar = makeBar("{figures}  {bar}");
  private began = performance.now();
  private readonly epochsBefore: number;
  private devF1: number | null;
  private isFinal = false;

  /** `history` has the epochs that a resumed run has already done. */
  constructor(
    private readonly epochs: number,
    history: EpochReport[],
  ) {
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
    if (!this.hasBar) return;
    const done = isFinal ? fraction * this.epochs : epoch - 1 + fraction;
    const figures = isFinal
      ? "all sentences"
      : `${this.describe(epoch, loss, tokensPerSecond)}  ${this.timeLeft(done)}`;
    if (this.bar.isActive) this.bar.update(done, { figures });
    else this.bar.start(this.epochs, done, { figures });
  }

  epoch({ epoch, loss, devF1, bestEpoch, tokensPerSecond }: EpochReport): void {
    this.devF1 = devF1;
    this.clear();
    const left = this.hasBar || epoch === this.epochs ? "" : `  ${this.timeLeft(epoch)}`;
    const best = devF1 !== null && bestEpoch === epoch ? "  best" : "";
    note(this.describe(epoch, loss, tokensPerSecond) + left + best);
  }

  /** Takes the bar away, so that a message can be printed. */
  clear(): void {
    this.bar.stop();
  }

  private describe(epoch: number, loss: number, tokensPerSecond: number): string {
    const count = `${String(epoch).padStart(String(this.epochs).length)}/${this.epochs}`;
    const f1 = this.devF1 === null ? "" : `  F1 ${this.devF1.toFixed(1).padStart(4)}`;
    const rate = tokensPerSecond < 1000 ? tokensPerSecond.toFixed(0) : `${(tokensPerSecond / 1000).toFixed(1)}k`;
    return `epoch ${count}  loss ${loss.toFixed(3).padStart(6)}${f1} ${rate.padStart(6)} tok/s`;
  }

  /** If every epoch is run: stopping early makes it less. */
  private timeLeft(done: number): string {
    const secondsInEpoch = (performance.now() - this.began) / 1000 / (done - this.epochsBefore);
    const seconds = Math.ceil(secondsInEpoch * (this.epochs - done));
    return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")} left`;
  }
}
