// The Web Worker: it runs the same `train` as the command does, so that the page stays responsive.
import { type Sentence, type StepReport, type Tagger, train } from "@backtag/toolkit";
import { createBirpc } from "birpc";
import { channel, SETTINGS, type Snapshot, type Trainer, type Watcher } from "./protocol.js";

const stopper = new AbortController();
let heldOut: readonly Sentence[] = [];
let stepsTaken = 0;
/** The step after which to pause. */
let limit = Infinity;
let wake = (): void => {};

function snapshot(tagger: Tagger, moment: string): Snapshot {
  return { bytes: tagger.save(), moment, f1: heldOut.length > 0 ? tagger.evaluate(heldOut).f1 : null };
}

/** A pause is only a wait between two steps, so it cannot change what is learned. */
async function onStep(report: StepReport, tagger: Tagger): Promise<void> {
  const isPaused = ++stepsTaken >= limit;
  if (isPaused || stepsTaken === 1) page.reached.asEvent(snapshot(tagger, `step ${stepsTaken}`));
  page.stepped.asEvent(report, isPaused);
  if (isPaused) await new Promise<void>((resolve) => (wake = resolve));
}

const trainer: Trainer = {
  async train(sentences, steps) {
    limit = steps;
    let bestEpoch = 0;
    const best = await train(sentences, {
      ...SETTINGS,
      signal: stopper.signal,
      onStart({ dev, warnings }) {
        heldOut = dev;
        page.started.asEvent(dev, warnings);
      },
      onStep,
      onEpoch(report, tagger) {
        bestEpoch = report.bestEpoch;
        page.reached.asEvent(snapshot(tagger, `epoch ${report.epoch}`));
        page.finishedEpoch.asEvent(report);
      },
    });
    return snapshot(best, bestEpoch > 0 ? `epoch ${bestEpoch}` : `step ${stepsTaken}`);
  },
  advance(steps) {
    limit = (limit === Infinity ? stepsTaken : limit) + steps;
    wake();
  },
  stop() {
    stopper.abort();
    wake();
  },
};
const page = createBirpc<Watcher, Trainer>(trainer, channel(self as unknown as Worker));
