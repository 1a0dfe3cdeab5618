// Memory is counted here, never timed.
import v8 from "node:v8";
import { Tensor } from "@backtag/autograd";
import { afterEach, expect, test, vi } from "vitest";
import type { ModelKind } from "../src/index.js";
import { CORPUS, sentence, trainTiny, untrained } from "./tiny.js";

afterEach(() => {
  vi.unstubAllGlobals();
});

/** The numbers in all typed arrays that the steps of a second epoch make, in a model that knows this many more words. */
async function numbersAllocated(model: ModelKind, words: number) {
  const spell = (i: number) => [...i.toString(5)].map((digit) => "aeiou"[Number(digit)]).join("");
  const filler = Array.from({ length: words / 10 }, (_, i) =>
    sentence(Array.from({ length: 10 }, (_, j) => `[${spell(10 * i + j)}]PER`).join(" ")),
  );
  const from = await untrained({ model }, [...CORPUS, ...filler]);
  let count = 0;
  for (const Type of [Float32Array, Float64Array, Int32Array, Uint8Array]) {
    const construct = (target: typeof Type, given: unknown[]) => {
      const array = Reflect.construct(target, given);
      count += array.length;
      return array;
    };
    vi.stubGlobal(Type.name, new Proxy(Type, { construct }));
  }
  const atEpochEnds: number[] = [];
  await trainTiny({ from, epochs: 2, onEpoch: () => atEpochEnds.push(count) });
  vi.unstubAllGlobals();
  return atEpochEnds[1] - atEpochEnds[0];
}

test.each(["pooled", "lample"] as const)("a step of %s allocates no more with ten times the words", async (model) => {
  const [few, many] = [await numbersAllocated(model, 400), await numbersAllocated(model, 4000)];
  expect(few).toBeGreaterThan(1000);
  // One number for each of the added words, in each of the three steps, would be 10,800.
  expect(many - few).toBeLessThan(1000);
});

// It collects the garbage and then counts, and came with Node 20.13.
const { queryObjects } = v8 as unknown as { queryObjects?: (type: unknown, options: object) => number };

test.skipIf(!queryObjects)("not one live tensor is added by 300 steps, or by 300 predictions", async () => {
  const counts: number[][] = [[], [], [], []];
  let done = 0;
  const tick = () => {
    const [phase, step] = [Math.floor(done / 400), done++ % 400];
    const samples = step >= 95 && step < 100 ? counts[2 * phase] : step >= 395 ? counts[2 * phase + 1] : undefined;
    samples?.push(queryObjects?.(Tensor, { format: "count" }) as number);
  };
  const tagger = await trainTiny(
    { model: "pooled", epochs: 1, batchSize: 1, onStep: tick },
    Array(400).fill(CORPUS[1]),
  );
  while (done < 800) {
    tagger.tag(CORPUS[1]);
    tick();
  }
  // V8's compiler holds the closures of one call for a moment, so the least of five counts in a row is taken.
  const [early, late, earlyTagging, lateTagging] = counts.map((samples) => Math.min(...samples));
  expect(early).toBeGreaterThan(0);
  expect(late).toBeLessThanOrEqual(early);
  expect(lateTagging).toBeLessThanOrEqual(earlyTagging);
});
