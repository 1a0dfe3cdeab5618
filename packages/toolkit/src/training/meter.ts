// Measures an epoch's loss and speed, for the progress reports.
import { countTokens } from "@backtag/corpus";
import type { Step } from "@backtag/ner";
import type { EpochReport, StepReport } from "./options.js";

const ZERO_TOTALS = { loss: 0, sentences: 0, tokens: 0, seconds: 0 };

export class EpochMeter {
  private total = { ...ZERO_TOTALS };
  private resumedAt = performance.now();

  constructor(private readonly tokensInEpoch: number) {}

  /** Counts a step, and stops the clock. */
  addStep({ epoch, batch, loss }: Step): StepReport {
    const { total } = this;
    total.loss += loss;
    total.sentences += batch.length;
    total.tokens += countTokens(batch);
    total.seconds += (performance.now() - this.resumedAt) / 1000;
    const fraction = total.tokens / this.tokensInEpoch;
    return { epoch, fraction, loss: total.loss / total.sentences, tokensPerSecond: total.tokens / total.seconds };
  }

  /** Starts the clock again. The time that callbacks take is not training time. */
  resume(): void {
    this.resumedAt = performance.now();
  }

  /** Gives the epoch's figures, and starts counting the next epoch. */
  endEpoch(): Pick<EpochReport, "loss" | "seconds" | "tokensPerSecond"> {
    const { loss, sentences, tokens, seconds } = this.total;
    this.total = { ...ZERO_TOTALS };
    return { loss: loss / sentences, seconds, tokensPerSecond: tokens / seconds };
  }
}

let lastYield = 0;

/** Lets the event loop run ten times a second, so that Ctrl-C, timers and messages are handled. */
export async function yieldToEvents(): Promise<void> {
  if (performance.now() - lastYield < 100) return;
  const { setImmediate = setTimeout } = globalThis as { setImmediate?: (resume: () => void) => void };
  await new Promise<void>((resume) => setImmediate(resume));
  lastYield = performance.now();
}
