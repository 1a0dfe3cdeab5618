// One step of training: sentences → ids → emissions → CRF loss → backward → clip → update.
import { add, clipGradNorm, mul, type Optimizer, type Random, sum, type Tensor, tensor } from "@backtag/autograd";
import type { Pass } from "../encoders/encoder.js";
import { pad, stretchesOf } from "../model/batches.js";
import { emit, idsOf } from "../model/emit.js";
import { costOfMissing, labelsOf } from "../model/labels.js";
import { type Model, weightsOf } from "../model/model.js";
import type { Example } from "./vary.js";

type ModelParts = Pick<Model, "members" | "tags" | "description">;

/** Moves the weights a little against the gradient of the batch's mean loss, and returns its summed loss. */
export function trainingStep(
  model: Model,
  optimizers: readonly Optimizer[],
  batch: readonly Example[],
  random: Random,
): number {
  const loss = lossOf(model, batch, { training: true, random });
  mul(loss, 1 / batch.length).backward();
  update(model, optimizers);
  return loss.item();
}

/**
 * The loss, summed over the sentences. Each member has its own: under a shared one, the features would fit the
 * training set first and leave the network nothing to learn from.
 */
export function lossOf({ members, tags, description }: ModelParts, batch: readonly Example[], pass: Pass): Tensor {
  const lengths = batch.map(({ tokens }) => tokens.length);
  const gold = batch.map((sentence) => labelsOf(sentence, tags));
  const cost = costOfMissing(tags, description.settings.recallCost);
  const weights = tensor(batch.map(({ weight = 1 }) => weight));
  const losses = members.map((member) => {
    const ids = idsOf(member, batch); // encoder.encode
    const emissions = pad(emit(member, ids, lengths, pass), stretchesOf(lengths)); // encoder.forward: [batch, time, tags]
    const ofSentences = member.crf.loss(emissions.named("emissions"), gold, lengths, { cost, reduction: "none" }); // [batch]
    const loss = sum(mul(ofSentences, weights));
    const penalty = pass.training && member.encoder.penalty?.(ids);
    return penalty ? add(loss, penalty) : loss;
  });
  return losses.reduce((total, loss) => add(total, loss));
}

/** Uses up the gradients. One that is not finite throws, before this has changed any weight. */
export function update({ members, description }: Model, optimizers: readonly Optimizer[]): void {
  for (const member of members) clipGradNorm(weightsOf(member), description.settings.clip || Infinity);
  for (const optimizer of optimizers) {
    optimizer.step();
    optimizer.zeroGrad();
  }
}
