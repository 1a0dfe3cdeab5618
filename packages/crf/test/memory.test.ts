// Memory is counted as the bytes of all the arrays that a call makes, which no garbage collector's timing can change.
import { noGrad, Random } from "@backtag/autograd";
import { afterEach, describe, expect, test, vi } from "vitest";
import { KINDS, range } from "./helpers.js";

afterEach(() => vi.unstubAllGlobals());

function bytesMadeBy(run: () => unknown) {
  let bytes = 0;
  for (const Kind of [Float32Array, Float64Array]) {
    const construct = (_: unknown, args: unknown[]) => {
      const made = Reflect.construct(Kind, args);
      if (args.length === 1) bytes += made.byteLength; // with more arguments, it is a view
      return made;
    };
    vi.stubGlobal(Kind.name, new Proxy(Kind, { construct }));
  }
  run();
  vi.unstubAllGlobals();
  return bytes;
}

describe.each(KINDS)("a %s of 100 entity types", (_, Kind) => {
  const tags = ["O", ...range(100).flatMap((type) => [..."BIES"].map((prefix) => `${prefix}-${type}`))];
  const crf = new Kind({ tags, scheme: "bioes" });

  /** What each further token costs, as float64 numbers for each tag. */
  function numbersPerTag(ask: (emissions: ReturnType<Random["normal"]>) => unknown) {
    const [, short, long] = [10, 10, 30].map((time) => {
      const emissions = new Random(1).normal([1, time, tags.length], 1, { requiresGrad: true });
      return bytesMadeBy(() => ask(emissions));
    });
    return (long - short) / 20 / 8 / tags.length;
  }

  test("needs about as much for span probabilities as for marginals, and far less than tags² a token", () => {
    const spans = (time: number) => [range(time - 2).map((start) => ({ type: "7", start, end: start + 3 }))];
    const forSpans = numbersPerTag((x) => crf.spanProbabilities(x, undefined, { spans: spans(x.shape[1]) }));
    const forMarginals = numbersPerTag((x) => noGrad(() => crf.marginals(x)));
    expect(forSpans).toBeGreaterThan(1);
    expect(forSpans).toBeLessThanOrEqual(1.5 * forMarginals);
    expect(forMarginals).toBeLessThan(tags.length / 10);
  });
});
