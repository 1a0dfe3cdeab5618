// The loop that runs when no gradient is wanted, against the loop as it is written.
import { Random, type Tensor, withBackend } from "@backtag/autograd";
import { ALL_PATHS, BEST_PATH, forwardAlgorithm } from "@backtag/crf";
import fc from "fast-check";
import { expect, test } from "vitest";
import { makeChain } from "../src/chain.js";
import { sweep } from "../src/fast/sweep.js";
import { expectClose } from "./helpers.js";

const settings = fc.record({
  seed: fc.nat(),
  tags: fc.integer({ min: 1, max: 9 }),
  lengths: fc.array(fc.integer({ min: 1, max: 6 }), { minLength: 1, maxLength: 4 }),
  extraPadding: fc.constantFrom(0, 2),
  forbidden: fc.constantFrom(0, 0.1, 0.4),
  scale: fc.constantFrom(1, 30, 1000),
  backend: fc.constantFrom("typescript", "simd"),
});

test.each([
  ["sum", ALL_PATHS],
  ["maximum", BEST_PATH],
])("the table and the total of a %s are the plain loop's, unless it declines", (_, semiring) => {
  const holds = fc.property(settings, ({ seed, tags, lengths, extraPadding, forbidden, scale, backend }) => {
    const random = new Random(seed);
    const draw = (...shape: number[]) => {
      const scores = random.uniform(shape, scale, { dtype: "float64" });
      scores.data.set(scores.data.map((score) => (random.next() < forbidden ? -Infinity : score)));
      return scores;
    };
    const emissions = draw(lengths.length, Math.max(...lengths) + extraPadding, tags);
    const chain = makeChain({ emissions, transitions: draw(tags, tags), start: draw(tags), end: draw(tags), lengths });
    const fast = withBackend(backend, () => sweep(chain, semiring === ALL_PATHS));
    const plain = withBackend("plain", () => forwardAlgorithm(chain, semiring));
    if (plain.total.data.includes(-Infinity)) expect(fast).toBeNull();
    else if (forbidden === 0 && scale < 1000) expect(fast).not.toBeNull();
    if (!fast) return;
    const numbers = (tensors: Tensor[]) => tensors.map((one) => one.toArray());
    expectClose(numbers([...fast.table, fast.total]), numbers([...plain.table, plain.total]), 1e-9);
  });
  fc.assert(holds, { seed: 1, numRuns: 300 });
});
