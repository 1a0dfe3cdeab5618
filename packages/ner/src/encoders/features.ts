// The log-linear half: a token's score for a tag is the sum of the weights of its features.
import { lookup, Module, mul, sum, type Tensor, tensor, unsqueeze } from "@backtag/autograd";
import { replaceable } from "@backtag/autograd/internal";
import type { Sentence, Tokens } from "@backtag/corpus";
import { type EncodedFeatures, FeatureWeights } from "@backtag/crf/internal";
import type { Settings } from "../settings.js";
import { chooseFeatures } from "./choosing.js";
import type { Encoder, EncoderContext, Pass } from "./encoder.js";
import { listFeatures } from "./listing.js";
import { tagSharer } from "./sharing.js";
import { type Templates, templatesOf } from "./templates.js";

export class FeatureEncoder extends Module implements Encoder<EncodedFeatures> {
  readonly weights: FeatureWeights;
  /** By their rows. */
  private readonly featuresOf: Templates<number>;
  /** From sums of weights to scores. */
  readonly share: (sums: Tensor) => Tensor;
  private readonly settings: Settings;
  /** How often the training set uses each feature, if there is a penalty. */
  private uses = new Int32Array(0);

  static vocabularies(sentences: readonly Sentence[], context: EncoderContext): { features: string[] } {
    return { features: chooseFeatures(sentences, context) };
  }

  constructor(context: EncoderContext) {
    super();
    this.settings = context.settings;
    this.share = tagSharer(context);
    this.weights = new FeatureWeights(context.vocabularies.features, context.tags.length);
    this.featuresOf = templatesOf(context, (name) => this.weights.rowOf(name), this.weights.names);
    this.register("weight", this.weights.weight);
  }

  encode(sentences: readonly Tokens[]): EncodedFeatures {
    return listFeatures(sentences, this.featuresOf);
  }

  forward(features: EncodedFeatures, { training, random }: Pass): Tensor {
    const rate = this.settings.featureDropout;
    if (!training || rate === 0) return this.share(this.weights.forward(features));
    // Dropout: leave some features out, and scale up the others to make up for them.
    const [from, to] = [features.from.slice(), features.to.slice()];
    let kept = 0;
    for (let i = 0; i < from.length; i++) {
      from[kept] = from[i];
      to[kept] = to[i];
      kept += Number(random.next() >= rate); // else the next one overwrites it
    }
    const scores = this.weights.forward({ ...features, from: from.subarray(0, kept), to: to.subarray(0, kept) });
    return this.share(mul(scores, 1 / (1 - rate)));
  }

  study(sentences: readonly Tokens[]): void {
    if (this.settings.l2 === 0) return;
    this.uses = new Int32Array(this.weights.names.length);
    for (const sentence of sentences) for (const row of this.encode([sentence]).from) this.uses[row]++;
  }

  /** l2/2 · |w|², paid in equal parts at each use of a feature, so that a step need touch only the rows that it uses. */
  penalty({ from }: EncodedFeatures): Tensor | null {
    const { l2 } = this.settings;
    if (l2 === 0) return null;
    const shares = new Float32Array(from.length);
    for (let i = 0; i < from.length; i++) shares[i] = l2 / 2 / Math.max(this.uses[from[i]], 1);
    return sumOfSquares(this.weights.weight, from, shares);
  }
}

/** Σᵢ shares[i] · |table[rows[i]]|² */
export const sumOfSquares = replaceable((table: Tensor, rows: Int32Array, shares: Float32Array): Tensor => {
  const used = lookup(table, rows); // [uses, tags]
  return sum(mul(mul(used, used), unsqueeze(tensor(shares), 1)));
});
