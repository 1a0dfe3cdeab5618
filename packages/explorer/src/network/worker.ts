// The Web Worker: it runs the same `train` as the command does, so that the page stays responsive.
import { parseCorpus, type Sentence, type StepReport, type Tagger, train } from "@backtag/toolkit";
import { createBirpc } from "birpc";
import { channel, SETTINGS, type Snapshot, type Trainer, type Watcher } from "./protocol.js";

/** Figure 10 needs only a few held-out sentences, and copying them all would hold up the page. */
const HELD_OUT_SENT = 200;

const stopper = new AbortController();
let heldOut: readonly Sentence[] = [];
let stepsTaken = 0;
/** The step after which to pause. */
let limit = Infinity;
/** The network as the latest step left it. */
let latest: Tagger | undefined;
let wake = (): void => {};

function snapshot(tagger: Tagger, moment: string): Snapshot {
  return { bytes: tagger.save(), moment, f1: heldOut.length > 0 ? tagger.evaluate(heldOut).f1 : null };
}

/** A pause is only a wait between two steps, so it cannot change what is learned. */
async function onStep(report: StepReport, tagger: Tagger): Promise<void> {
  latest = tagger;
  const isPaused = ++stepsTaken >= limit;
  if (isPaused || stepsTaken === 1) page.reached.asEvent(snapshot(tagger, `step ${stepsTaken}`));
  page.stepped.asEvent(report, isPaused);
  if (isPaused) await new Promise<void>((resolve) => (wake = resolve));
}

const trainer: Trainer = {
  async train({ contents, encoding }, steps) {
    limit = steps;
    const corpus = parseCorpus(new Uint8Array(await contents.arrayBuffer()), { encoding });
    let bestEpoch = 0;
    const best = await train(corpus.sentences, {
      ...SETTINGS,
      signal: stopper.signal,
      onStart({ dev, warnings }) {
        heldOut = dev;
        const summary = { size: corpus.sentences.length, warnings: [...corpus.warnings, ...warnings] };
        page.started.asEvent(summary, dev.slice(0, HELD_OUT_SENT));
      },
      onStep,
      onEpoch(report, tagger) {
        bestEpoch = report.bestEpoch;
        page.reached.asEvent(snapshot(tagger, `epoch ${report.epoch}`));
        page.finishedEpoch.asEvent(report);
      },
    });
    const ofEpoch = snapshot(best, `epoch ${bestEpoch}`);
    if (!stopper.signal.aborted || !latest) return ofEpoch;
    // `train` chooses among whole epochs, but the reader may stop at a step that is as good or better.
    const ofStep = snapshot(latest, `step ${stepsTaken}`);
    return bestEpoch > 0 && (ofEpoch.f1 ?? 0) > (ofStep.f1 ?? 0) ? ofEpoch : ofStep;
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
