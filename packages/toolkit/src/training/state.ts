// All the numbers that change in training: the weights, the optimisers' state, their average, and the best so far.
import { AdamW, NotFiniteError, type Optimizer, Sgd, Tensor, withArena } from "@backtag/autograd";
import { allFinite, kernels, pin } from "@backtag/autograd/internal";
import { InputError } from "@backtag/corpus";
import { type Member, type Step, weightsOf } from "@backtag/ner";
import { TaggerModel } from "../model/model.js";
import type { Settings } from "../settings.js";

/** Averaging reads every weight, used or not, so it is done a few times an epoch and not at each step. */
const AVERAGES_IN_EPOCH = 8;

/** The settings that are learning rates. */
const RATES = ["lr", "embeddingLr", "featureLr"] as const;
type Rate = (typeof RATES)[number];

/** Gives the setting that is a weight's learning rate. A network's sparse weights are its embeddings. */
function rateOf({ name }: Member, { sparse }: Tensor): Rate {
  if (name === "features") return "featureLr";
  return sparse ? "embeddingLr" : "lr";
}

/** A model with copies of the weights that train. The frozen weights are not copied. */
function cloneModel(model: TaggerModel): TaggerModel {
  const copy = (weight: Tensor): Tensor =>
    weight.requiresGrad ? new Tensor(weight.data.slice(), weight.shape) : weight;
  const copies = [...model.namedParameters()].map(([name, weight]) => [name, copy(weight)] as const);
  return new TaggerModel(model.description, { blank: true }).adopt(new Map(copies));
}

function trainedWeights(model: TaggerModel): [string, Tensor][] {
  return [...model.namedParameters()].filter(([, weight]) => weight.requiresGrad);
}

export class TrainingState {
  /** The model to score on the dev set: the running average or, without averaging, the model in training. */
  readonly current: TaggerModel;
  readonly best: TaggerModel;
  /** Each optimiser, under the setting that is its learning rate. */
  readonly optimizers: Map<Rate, Optimizer> = new Map();
  private readonly settings: Settings;

  constructor(readonly model: TaggerModel) {
    this.settings = model.description.settings;
    this.current = this.settings.averaging > 0 ? cloneModel(model) : model;
    this.best = cloneModel(model);
    const { optimizer, momentum, weightDecay } = this.settings;
    for (const rate of RATES) {
      const weights = model.members.flatMap((member) => weightsOf(member).filter((w) => rateOf(member, w) === rate));
      const lr = this.settings[rate];
      if (weights.length === 0) continue;
      const options = { lr, weightDecay: rate === "lr" ? weightDecay : 0 };
      this.optimizers.set(
        rate,
        optimizer === "sgd" ? new Sgd(weights, { ...options, momentum }) : new AdamW(weights, options),
      );
    }
  }

  decayRates(epochsDone: number): void {
    const divisor = 1 + epochsDone * this.settings.lrDecay;
    for (const [rate, optimizer] of this.optimizers) optimizer.lr = this.settings[rate] / divisor;
  }

  /** Moves the average towards the weights, if it is due. It is always due after an epoch's last step. */
  updateAverage({ epoch, step, steps }: Step): void {
    const interval = Math.ceil(steps / AVERAGES_IN_EPOCH);
    if (this.current === this.model || (steps - step) % interval !== 0) return;
    // Early on the weights improve quickly, so the average covers at most a quarter of the epochs so far.
    const epochsCovered = Math.min(this.settings.averaging, (epoch - 1 + step / steps) / 4);
    const weightOfNew = 1 - Math.exp(-(interval / steps) / epochsCovered);
    const averages = this.current.parameters();
    withArena(() => pin(averages.map(({ storage }) => storage))); // so that the kernels need not copy them
    for (const [i, { data }] of this.model.parameters().entries())
      kernels().mix(averages[i].edit(), 1 - weightOfNew, { data }, weightOfNew);
  }

  /** After an epoch, throws if a weight has overflowed, or if an encoder has a weight that no step has changed. */
  checkWeights(): void {
    if (!this.model.parameters().every(({ data }) => allFinite(data))) throw new NotFiniteError("a weight overflowed");
    const named = this.model.members.flatMap(({ encoder }) => [...encoder.namedParameters()]);
    const unchanged = named.filter(([, { requiresGrad, storage }]) => requiresGrad && !storage.changedAt);
    if (unchanged.length === 0) return;
    const names = unchanged.map(([name]) => name).join(", ");
    throw new InputError(
      `no gradient reached ${names} in a whole epoch; use each in forward, through ops, or freeze it`,
    );
  }

  keepAsBest(): void {
    const kept = this.best.parameters();
    for (const [i, weight] of this.current.parameters().entries()) kept[i].assign(weight);
  }

  /** The tensors themselves, not copies, by the names that they have in a checkpoint. */
  tensors(): Map<string, Tensor> {
    const groups: [string, Iterable<[string, Tensor]>][] = [
      ["weights", trainedWeights(this.model)],
      ["average", this.current === this.model ? [] : trainedWeights(this.current)],
      ["best", trainedWeights(this.best)],
    ];
    for (const [rate, optimizer] of this.optimizers) groups.push([`optimizer.${rate}`, optimizer.stateDict()]);
    return new Map(
      groups.flatMap(([prefix, named]) => [...named].map(([name, tensor]) => [`${prefix}.${name}`, tensor] as const)),
    );
  }
}
