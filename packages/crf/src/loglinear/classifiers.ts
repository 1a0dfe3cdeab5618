// Log-linear models whose outputs are few enough to list: score each one, and take a softmax.
import { crossEntropy, noGrad, reshape, softmax, type Tensor } from "@backtag/autograd";
import { checkOptions } from "@backtag/autograd/internal";
import { checkLimit, type Example, FeatureModel, type FeatureModelOptions, indexOfOutput } from "./model.js";
import type { Features, WeightedFeature } from "./weights.js";

/** The base of `LogLinear` and `LogisticRegression`. */
abstract class Classifier<Input, Output> extends FeatureModel<Input, Output> {
  /** The outputs to choose from, in the order of their scores. */
  protected abstract readonly candidates: (input: Input) => readonly Output[];

  /** Each candidate with its probability, the likeliest first. */
  probabilities(input: Input): { output: Output; probability: number }[] {
    const { data } = noGrad(() => softmax(reshape(this.scores(input), [-1])));
    const ranked = this.candidates(input).map((output, i) => ({ output, probability: data[i] }));
    return ranked.sort((a, b) => b.probability - a.probability);
  }

  /** The likeliest candidate. */
  predict(input: Input): Output {
    const [best] = this.probabilities(input);
    if (!best) throw new Error("this input has no candidates");
    return best.output;
  }

  protected negativeLogLikelihood(scores: Tensor, [input, output]: Example<Input, Output>): Tensor {
    return crossEntropy(reshape(scores, [1, -1]), [indexOfOutput(this.candidates(input), output, "candidates")]);
  }
}

/** The two functions that define a `LogLinear` model. */
export interface LogLinearOptions<Input, Output> extends FeatureModelOptions {
  /** F(x, y): the features of an input together with one output. */
  features: (input: Input, output: Output) => Features;
  /** Every output that an input may have. */
  candidates: (input: Input) => readonly Output[];
}

/** The general log-linear model: P(y | x) is the softmax of w · F(x, y) over the candidates y. */
export class LogLinear<Input, Output> extends Classifier<Input, Output> {
  protected readonly candidates: (input: Input) => readonly Output[];

  constructor(examples: readonly Example<Input, Output>[], options: LogLinearOptions<Input, Output>) {
    const { features, candidates } = checkOptions("LogLinear", options, ["features", "candidates", "l2", "dtype"]);
    super(examples, (input) => candidates(input).map((output) => features(input, output)), 1, options);
    this.candidates = candidates;
  }

  /** The features with the highest weights. */
  strongestFeatures(count: number = 10): WeightedFeature[] {
    return this.weights.strongest(0, checkLimit(count));
  }
}

/** The features of a `LogisticRegression`. */
export interface LogisticRegressionOptions<Input> extends FeatureModelOptions {
  /** The features of an input, whatever its label. */
  features: (input: Input) => Features;
}

/** Multinomial logistic regression: F(x, y) pairs each of M features of x with the label y, for M × N weights. */
export class LogisticRegression<Input> extends Classifier<Input, string> {
  /** The labels of the examples, in order of first use. */
  readonly labels: readonly string[];
  protected readonly candidates = (): readonly string[] => this.labels;

  constructor(examples: readonly Example<Input, string>[], options: LogisticRegressionOptions<Input>) {
    checkOptions("LogisticRegression", options, ["features", "l2", "dtype"]);
    const labels = [...new Set(examples.map(([, label]) => label))];
    super(examples, (input) => [options.features(input)], labels.length, options);
    this.labels = labels;
  }

  /** The features with the highest weights for one label. */
  strongestFeatures(label: string, count: number = 10): WeightedFeature[] {
    return this.weights.strongest(indexOfOutput(this.labels, label, "labels"), checkLimit(count));
  }
}
