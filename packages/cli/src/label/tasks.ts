// What the thread of `backtag label` does.
import { Learner } from "@backtag/label";
import type { TrainOptions } from "@backtag/toolkit";
import { note } from "../io/output.js";
import { findPretrained } from "../pretrained/find.js";

let learner: Learner;

/** Calls a method of the learner. The first call is "open", with the options of `train`. */
export async function callLearner(method: keyof Learner | "open", given: unknown[]): Promise<unknown> {
  if (method !== "open") return Reflect.apply(learner[method], learner, given);
  const options = given[0] as TrainOptions;
  if (typeof options.pretrained === "string") {
    note(`Reading ${options.pretrained}, after downloading it if need be.`);
    options.pretrained = await findPretrained(options.pretrained, { layers: options.pretrainedLayers });
  }
  learner = new Learner(options);
  return undefined;
}
