// The forward algorithm when no gradient is wanted, as in tagging. Its whole table is one array, and a step is one kernel.
import { Tensor } from "@backtag/autograd";
import { listTerms, openScratch, SMALLEST_SAFE_SUM } from "@backtag/autograd/fast";
import { allocate } from "@backtag/autograd/internal";
import type { Chain } from "../chain.js";
import type { Trellis } from "../forward.js";

/** Sums the paths or keeps the best. It answers null where a sum underflows or a sentence has no path. */
export function sweep({ emissions, transitions, start, end, lengths }: Chain, isSum: boolean): Trellis | null {
  const [batch, time, tags] = emissions.shape;
  const scratch = openScratch("float64");
  const [moves, ends] = [transitions, new Tensor(end, [tags, 1])].map((b) => scratch.put(listTerms(b, isSum)).at);
  const [previous, tops, sums, merged] = [0, 0, 0, 0].map(() => scratch.reserve(batch, tags).at);
  const { heap, kernels } = scratch;
  const [scores, all] = [emissions.data, allocate("float64", emissions.size)];
  const table: Tensor[] = [];
  for (let t = 0, at = 0; t < time; t++) {
    for (let i = 0; i < batch; i++) {
      const first = merged + i * tags;
      if (t === 0) heap.set(start.data, first);
      const obs = (i * time + t) * tags;
      if (t < lengths[i]) for (let j = 0; j < tags; j++) all[at++] = heap[first + j] + scores[obs + j];
      else for (let j = 0; j < tags; j++, at++) all[at] = all[at - batch * tags];
    }
    table.push(new Tensor(all.subarray(at - batch * tags, at), [batch, tags]));
    heap.set(table[t].data, previous);
    // The last step leads to the end, as if that were a single tag.
    const [terms, columns] = t < time - 1 ? [moves, tags] : [ends, 1];
    if (!isSum) kernels.maxPlus(previous, terms, merged, batch, tags, columns);
    else if (kernels.logProduct(previous, terms, tops, sums, merged, batch, tags, columns) < SMALLEST_SAFE_SUM)
      return null;
  }
  const total = heap.slice(merged, merged + batch);
  return total.every(Number.isFinite) ? { table, total: new Tensor(total, [batch]) } : null;
}
