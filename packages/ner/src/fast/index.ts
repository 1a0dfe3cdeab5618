// Joins the tagger to its speed: rounded products, kept words, and memory that is used again. training.ts does the same for the trainer.
import { Tensor } from "@backtag/autograd";
import { Arena, accelerate, withRounding } from "@backtag/autograd/fast";
import { embedded } from "../encoders/network.js";
import { pairsIn } from "../encoders/templates.js";
import { askAbout } from "../model/decoder.js";
import { allAtOnce } from "../model/scores.js";
import { embedOnce } from "./inputs.js";
import { indexedPairs } from "./pairs.js";

let arena: Arena | undefined;

/** Computes with rounded products, in memory that the next call will use again. What is to last must be copied out. */
function inArena<Result>(compute: () => Result): Result {
  arena ??= new Arena();
  return arena.reset().use(() => withRounding(compute, "tagging"));
}

accelerate(embedded, embedOnce);
accelerate(pairsIn, indexedPairs);
askAbout.fast = (...args) => inArena(() => askAbout.plain(...args));
allAtOnce.fast = (...args) => {
  const { data, shape } = inArena(() => allAtOnce.plain(...args));
  return new Tensor(data.slice(), shape);
};
