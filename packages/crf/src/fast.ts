// The fast twin of `plainForward` in forward.ts.
import { add, unstack } from "@backtag/autograd";
import { type Chain, unlessEnded } from "./chain.js";
import type { Semiring, Trellis } from "./forward.js";

/** `obs` is the same wherever a path came from, so it can be added after the merge. The rest is a matrix product. */
export function fastForward({ emissions, transitions, start, end, lengths }: Chain, semiring: Semiring): Trellis {
  const [first, ...rest] = unstack(emissions, 1);
  let previous = add(start, first);
  const table = [previous];
  for (const obs of rest) {
    previous = unlessEnded(lengths, table.length, add(semiring.product(previous, transitions), obs), previous);
    table.push(previous);
  }
  const total = semiring.merge(add(previous, end), 1);
  return { table, scoreTables: [], total: unlessEnded(lengths, 0, total, 0).named(semiring.result) };
}
