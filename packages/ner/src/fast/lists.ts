// A sentence has the same features in every epoch, unless it was varied, so they are listed once.
import { accelerate, roundingFor } from "@backtag/autograd/fast";
import type { Tokens } from "@backtag/corpus";
import type { EncodedFeatures } from "@backtag/crf/internal";
import { listFeatures } from "../encoders/listing.js";
import type { Templates } from "../encoders/templates.js";

/** A token's list takes about 130 bytes, on each thread that trains the features. */
export const MOST_TOKENS = 200_000;

const recurring = new WeakSet<Tokens>();
/** The lists go with the run's model. */
const kept = new WeakMap<Templates<number>, Map<Tokens, EncodedFeatures>>();

export function keepLists(train: readonly Tokens[]): void {
  let tokens = 0;
  for (const sentence of train) {
    tokens += sentence.tokens.length;
    if (tokens <= MOST_TOKENS) recurring.add(sentence);
  }
  accelerate(listFeatures, fromKeptLists);
}

function fromKeptLists(sentences: readonly Tokens[], featuresOf: Templates<number>): EncodedFeatures | null {
  if (roundingFor() !== "training") return null;
  const known = kept.get(featuresOf) ?? new Map<Tokens, EncodedFeatures>();
  kept.set(featuresOf, known);
  const lists = sentences.map((sentence) => {
    let list = known.get(sentence);
    if (list) return list;
    list = listFeatures.plain([sentence], featuresOf);
    if (recurring.has(sentence)) known.set(sentence, { ...list, from: list.from.slice(), to: list.to.slice() });
    return list;
  });
  const from = new Int32Array(lists.reduce((count, list) => count + list.from.length, 0));
  const to = new Int32Array(from.length);
  let [count, items] = [0, 0];
  for (const list of lists) {
    from.set(list.from, count);
    for (let i = 0; i < list.to.length; i++) to[count++] = items + list.to[i];
    items += list.items;
  }
  return { from, to, items };
}
