// In tagging, what a word gives the word LSTM does not depend on its sentence, so it is kept while the weights stay.
import { type FloatArray, Tensor } from "@backtag/autograd";
import { roundingFor } from "@backtag/autograd/fast";
import { allocate } from "@backtag/autograd/internal";
import { keptShares, type Shares } from "@backtag/lstm/fast";
import type { Encoder, Pass } from "../encoders/encoder.js";
import type { Input, Network } from "../encoders/network.js";
import { lastChange } from "../model/model.js";

/** A word's shares of the gates are five times the size of its row, so only this many words keep theirs. */
export const MOST_SHARES = 4000;

interface Known {
  weights: Tensor[];
  changedAt: number;
  /** A row goes when the network forgets its input, which bounds their number. */
  rows: WeakMap<Input, FloatArray>;
  /** Of words that have come back, the latest last. */
  shares: Map<Input, Shares>;
}

const kept = new WeakMap<Network, Known>();

/** The encoders of runs that are under way. What was kept for them would be garbage after each look at the dev set. */
export const stillTraining = new WeakSet<Encoder>();

export function embedOnce(network: Network, inputs: Input[], pass: Pass): Tensor | null {
  if (roundingFor() !== "tagging" || inputs.length === 0 || stillTraining.has(network)) return null;
  let known = kept.get(network);
  if (!known || known.changedAt !== lastChange(known.weights)) {
    const weights = network.parameters();
    known = { weights, changedAt: lastChange(weights), rows: new WeakMap(), shares: new Map() };
    kept.set(network, known);
  }
  const { rows } = known;
  const shares = sharesOf(inputs, known);
  const fresh = inputs.filter((input) => !rows.has(input));
  if (fresh.length > 0) {
    const { data, shape } = network.embed(fresh, pass);
    for (const [i, input] of fresh.entries()) rows.set(input, data.slice(i * shape[1], (i + 1) * shape[1]));
  }
  const { length } = rows.get(inputs[0]) as FloatArray;
  const data = allocate("float32", inputs.length * length);
  for (let i = 0; i < inputs.length; i++) data.set(rows.get(inputs[i]) as FloatArray, i * length);
  const table = new Tensor(data, [inputs.length, length]);
  keptShares.set(table, shares);
  return table;
}

/** Most words are never seen again, so one gets a place for its shares only when it comes back. */
function sharesOf(inputs: Input[], { rows, shares }: Known): (Shares | undefined)[] {
  const places = inputs.map((input) => {
    if (!rows.has(input)) return undefined;
    const own = shares.get(input) ?? [];
    shares.delete(input);
    shares.set(input, own);
    return own;
  });
  if (shares.size > MOST_SHARES) {
    // A tenth goes at a time, since finding a map's oldest entry passes over all that were deleted before it.
    for (const oldest of [...shares.keys()].slice(0, -0.9 * MOST_SHARES)) shares.delete(oldest);
  }
  return places;
}
