// The Web Worker: it runs the same `train` as the command does, so that the page stays responsive.
import { train } from "@backtag/ner";
import { type News, type Order, SETTINGS } from "./protocol.js";

const stopper = new AbortController();
const tell = (news: News): void => postMessage(news);

addEventListener("message", async ({ data: order }: MessageEvent<Order>) => {
  if (order.kind === "stop") return stopper.abort();
  try {
    const best = await train(order.sentences, {
      ...SETTINGS,
      signal: stopper.signal,
      onStart: ({ dev }) => tell({ kind: "start", heldOut: dev }),
      onStep: (report) => tell({ kind: "step", report }),
      onEpoch: (report, tagger) => tell({ kind: "epoch", report, model: tagger.save() }),
    });
    tell({ kind: "end", model: best.save() });
  } catch (error) {
    tell({ kind: "failure", message: (error as Error).message });
  }
});
