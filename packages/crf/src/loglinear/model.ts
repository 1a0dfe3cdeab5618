// The base of all log-linear models. They score an output by w · F, and learn w by following the gradient of the loss.
// Autograd derives that gradient, which always equals the expected features minus the observed features.
import { Adam, add, type LayerOptions, Module, mul, type Random, sum, type Tensor, zeros } from "@backtag/autograd";
import { checkCount, checkOptions, checkRange, defaultRandom } from "@backtag/autograd/internal";
import { type Features, FeatureWeights, featureNames } from "./weights.js";

/** An input, and the right output for it. */
export type Example<Input, Output> = readonly [input: Input, output: Output];

/** The options of every log-linear model. */
export interface FeatureModelOptions extends Pick<LayerOptions, "dtype"> {
  /** The loss grows by `l2 / 2` times the sum of the squared weights. Default: 0. */
  l2?: number;
}

/** How `fit` trains. */
export interface FitOptions {
  /** Default: 50. */
  epochs?: number;
  /** Default: 32. */
  batchSize?: number;
  /** Adam's first learning rate. It falls linearly towards 0. Default: 0.1. */
  lr?: number;
  /** Shuffles the examples. Default: the stream that `manualSeed` sets. */
  random?: Random;
}

/** Turns an input into rows of features, and the rows into scores. Each subclass chooses what its softmax is over. */
export abstract class FeatureModel<Input, Output> extends Module {
  /** @internal A row of weights for each feature that occurs in the training examples. */
  readonly weights: FeatureWeights;
  private readonly l2: number;

  constructor(
    private readonly examples: readonly Example<Input, Output>[],
    private readonly rowsOf: (input: Input) => readonly Features[],
    columns: number,
    { l2 = 0, dtype }: FeatureModelOptions,
  ) {
    super();
    if (examples.length === 0) throw new Error("a log-linear model needs at least one example");
    this.l2 = checkRange("l2", l2);
    const names = featureNames(examples.flatMap(([input]) => rowsOf(input)));
    this.weights = this.register("weights", new FeatureWeights(names, columns, dtype));
  }

  /** Σ −log P(output | input) over the examples, by default the training ones, plus the L2 penalty. */
  loss(examples: readonly Example<Input, Output>[] = this.examples): Tensor {
    const losses = examples.map((example, i) => this.exampleLoss(i, this.scores(example[0]), example));
    return this.penalisedSum(losses, 1);
  }

  /** Trains on the examples that the model was made from. */
  fit(options: FitOptions = {}): this {
    checkOptions("fit", options, ["epochs", "batchSize", "lr", "random"]);
    const { epochs = 50, batchSize = 32, lr = 0.1, random = defaultRandom() } = options;
    checkCount("epochs", epochs);
    checkCount("batchSize", batchSize);
    const { examples, weights } = this;
    const encoded = examples.map(([input]) => weights.encode(this.rowsOf(input)));
    const optimizer = new Adam(this.parameters(), { lr });
    for (let epoch = 0; epoch < epochs; epoch++) {
      optimizer.lr = lr * (1 - epoch / epochs);
      const order = random.shuffle([...examples.keys()]);
      for (let first = 0; first < order.length; first += batchSize) {
        const batch = order.slice(first, first + batchSize);
        const losses = batch.map((i) => this.exampleLoss(i, weights.forward(encoded[i]), examples[i]));
        optimizer.zeroGrad();
        this.penalisedSum(losses, batch.length / order.length).backward();
        optimizer.step();
      }
    }
    optimizer.zeroGrad();
    return this;
  }

  /** `[rows, columns]`: w · F. */
  protected scores(input: Input): Tensor {
    return this.weights.forward(this.weights.encode(this.rowsOf(input)));
  }

  /** −log P(output | input), from the input's `scores`. */
  protected abstract negativeLogLikelihood(scores: Tensor, example: Example<Input, Output>): Tensor;

  /** The loss of one example. An error is thrown again with the example's index. */
  private exampleLoss(index: number, scores: Tensor, example: Example<Input, Output>): Tensor {
    try {
      return this.negativeLogLikelihood(scores, example);
    } catch (cause) {
      throw new Error(`example ${index}: ${(cause as Error).message}`, { cause });
    }
  }

  /** Adds up the losses and a `fraction` of the L2 penalty, so that an epoch's batches count the penalty once. */
  private penalisedSum(losses: Tensor[], fraction: number): Tensor {
    const penalties = this.l2 > 0 ? this.parameters().map((w) => mul(sum(mul(w, w)), (fraction * this.l2) / 2)) : [];
    return [...losses, ...penalties].reduce((a, b) => add(a, b), zeros([], { dtype: this.weights.weight.dtype }));
  }
}

/** The index of `output` in `choices`. Arrays and objects with the same contents count as the same. */
export function indexOfOutput<Output>(choices: readonly Output[], output: Output, what: string): number {
  let index = choices.indexOf(output);
  if (index < 0) index = choices.map((choice) => JSON.stringify(choice)).indexOf(JSON.stringify(output));
  if (index < 0) throw new Error(`${JSON.stringify(output)} is not one of the ${what}`);
  return index;
}

/** Checks how many entries a caller wants listed. `Infinity` lists them all. */
export function checkLimit(count: number): number {
  return count === Infinity ? count : checkRange("count", count);
}
