// In tagging, what a word gives the word LSTM does not depend on its sentence, so it is kept while the weights stay:
// its row of inputs and, if it is common, its shares of the gates.
import { type FloatArray, Tensor } from "@backtag/autograd";
import { roundingFor } from "@backtag/autograd/fast";
import { allocate } from "@backtag/autograd/internal";
import { keptShares, type Shares } from "@backtag/lstm/fast";
import type { Encoder, Pass } from "../encoders/encoder.js";
import { MOST_KEPT } from "../encoders/memo.js";
import type { Input, Network } from "../encoders/network.js";
import { lastChange } from "../model/model.js";

/** Keeping a word's shares of the gates costs more than working them out, so it waits until this many calls have had it. */
export const FEWEST_CALLS = 4;
/** They also take 8 × hiddenSize numbers, several times its row. At most twice this many words have theirs. */
export const ROOM = 2500;

interface Word {
  row: FloatArray;
  calls: number;
  shares?: Shares;
}

/** A word goes when the network forgets its input, which bounds their number. */
const kept = new WeakMap<
  Network,
  { weights: Tensor[]; changedAt: number; words: WeakMap<Input, Word>; room: number }
>();

/** The encoders that runs change as they go. What was kept for them would be garbage after each look at the dev set. */
export const stillTraining = new WeakSet<Encoder>();

export function embedOnce(network: Network, inputs: Input[], pass: Pass): Tensor | null {
  if (roundingFor() !== "tagging" || inputs.length === 0 || stillTraining.has(network)) return null;
  let known = kept.get(network);
  if (!known || known.changedAt !== lastChange(known.weights)) {
    const weights = network.parameters();
    known = { weights, changedAt: lastChange(weights), words: new WeakMap(), room: ROOM };
    kept.set(network, known);
  }
  const { words } = known;
  const fresh = inputs.filter((input) => !words.has(input));
  if (fresh.length > 0) {
    const { data, shape } = network.embed(fresh, pass);
    // Words are forgotten together, so they can share one copy.
    const rows = data.slice();
    for (const [i, input] of fresh.entries())
      words.set(input, { row: rows.subarray(i * shape[1], (i + 1) * shape[1]), calls: 0 });
    // The network forgets all its inputs after `MOST_KEPT` new ones, so each new one frees a little room.
    known.room = Math.min(ROOM, known.room + (fresh.length * ROOM) / MOST_KEPT);
  }
  const { length } = (words.get(inputs[0]) as Word).row;
  const table = new Tensor(allocate("float32", inputs.length * length), [inputs.length, length]);
  const shares = inputs.map((input, i) => {
    const word = words.get(input) as Word;
    // The LSTM does not read a row once it has the shares of both directions.
    if (!word.shares?.[1]) table.data.set(word.row, i * length);
    if (++word.calls >= FEWEST_CALLS && !word.shares && known.room >= 1) {
      word.shares = [];
      known.room--;
    }
    return word.shares;
  });
  keptShares.set(table, shares);
  return table;
}
