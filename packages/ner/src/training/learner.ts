// All the numbers that change in training: the weights, the optimisers' state, their average, and the best so far.

import { Adam, clipGradNorm, type Optimizer, Sgd, Tensor } from "@backtag/autograd";
import { DivergenceError } from "../errors.js";
import { Model } from "../model/model.js";
import type { Settings } from "../settings.js";

/** Averaging reads every weight, used or not, so it is done a few times an epoch and not at each step. */
export const AVERAGES_IN_EPOCH = 8;

/** A model with copies of the weights that train. The frozen ones are shared. */
function cloneModel(model: Model): Model {
  const copy = (weight: Tensor): Tensor =>
    weight.requiresGrad ? new Tensor(weight.data.slice(), weight.shape) : weight;
  return Model.withWeights(
    model.description,
    new Map([...model.namedParameters()].map(([name, weight]) => [name, copy(weight)])),
  );
}

function trained(model: Model): [string, Tensor][] {
  return [...model.namedParameters()].filter(([, weight]) => weight.requiresGrad);
}

export class Learner {
  /** The model to judge: the running average, or without averaging the one in training. */
  readonly current: Model;
  readonly best: Model;
  private readonly settings: Settings;
  private readonly optimizers = new Map<"lr" | "embeddingLr" | "featureLr", Optimizer>();
  private readonly memberParameters: Tensor[][];

  constructor(readonly model: Model) {
    this.settings = model.description.settings;
    this.current = this.settings.averaging > 0 ? cloneModel(model) : model;
    this.best = cloneModel(model);
    this.memberParameters = model.members.map(({ scorer, crf }) => [...scorer.parameters(), ...crf.parameters()]);

    const { optimizer, momentum } = this.settings;
    const rateOf = ([name, weight]: [string, Tensor]): string =>
      name.startsWith("features.") ? "featureLr" : weight.sparse ? "embeddingLr" : "lr";
    for (const rate of ["lr", "embeddingLr", "featureLr"] as const) {
      const weights = trained(model).flatMap((named) => (rateOf(named) === rate ? [named[1]] : []));
      const lr = this.settings[rate];
      this.optimizers.set(rate, optimizer === "sgd" ? new Sgd(weights, { lr, momentum }) : new Adam(weights, { lr }));
    }
  }

  /** Turns the gradients into a step. A gradient that is not finite throws, and changes nothing. */
  step(epochsDone: number): void {
    try {
      for (const parameters of this.memberParameters) clipGradNorm(parameters, this.settings.clip || Infinity);
    } catch {
      throw new DivergenceError(epochsDone + 1);
    }
    for (const [rate, optimizer] of this.optimizers) {
      optimizer.lr = this.settings[rate] / (1 + epochsDone * this.settings.lrDecay);
      optimizer.step();
      optimizer.zeroGrad();
    }
  }

  /** Moves the average towards the weights. `elapsed` epochs have passed since it last moved, and `age` in all. */
  average(elapsed: number, age: number): void {
    if (this.current === this.model) return;
    // Early on the weights improve quickly, so the average has a short memory.
    const pull = 1 - Math.exp(-elapsed / Math.min(this.settings.averaging, age / 4));
    const averages = this.current.parameters();
    this.model.parameters().forEach(({ data }, i) => {
      const average = averages[i].edit();
      for (let j = 0; j < data.length; j++) average[j] += pull * (data[j] - average[j]);
    });
  }

  keepAsBest(): void {
    this.best.blend = this.current.blend;
    const kept = this.best.parameters();
    for (const [i, weight] of this.current.parameters().entries()) kept[i].assign(weight);
  }

  /** The tensors themselves, not copies, by the names that they have in a checkpoint. */
  state(): Map<string, Tensor> {
    const groups: [string, Iterable<[string, Tensor]>][] = [
      ["weights", trained(this.model)],
      ["average", this.current === this.model ? [] : trained(this.current)],
      ["best", trained(this.best)],
    ];
    for (const [rate, optimizer] of this.optimizers) groups.push([`optimizer.${rate}`, optimizer.stateDict()]);
    return new Map(
      groups.flatMap(([prefix, named]) => [...named].map(([name, tensor]) => [`${prefix}.${name}`, tensor] as const)),
    );
  }
}
