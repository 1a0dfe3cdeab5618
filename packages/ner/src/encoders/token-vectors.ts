// Vectors that come with the sentences, one for each token, as from a pretrained transformer.
import { dropout, Linear, Module, mul, sub, type Tensor, zeros } from "@backtag/autograd";
import type { Tokens } from "@backtag/corpus";
import type { EncoderSettings, Pass } from "./encoder.js";

/**
 * Standardises each dimension by the training set, because a few of a transformer's are far larger than the others.
 * A linear layer may then make the vectors shorter.
 */
export class TokenVectors extends Module {
  /** `[size]`. Both are 0 until `study` has measured them. */
  private readonly mean: Tensor;
  private readonly scale: Tensor;
  private readonly projection?: Linear;
  readonly outputSize: number;

  constructor(
    readonly size: number,
    private readonly settings: EncoderSettings,
  ) {
    super();
    const { projectionSize } = settings;
    this.outputSize = projectionSize || size;
    if (projectionSize > 0)
      this.projection = this.register("projection", new Linear({ inFeatures: size, outFeatures: projectionSize }));
    this.mean = this.register("mean", zeros([size]), { frozen: true });
    this.scale = this.register("scale", zeros([size]), { frozen: true });
  }

  /** A model that is trained further keeps the figures of its first training set. */
  study(sentences: readonly Tokens[]): void {
    if (this.scale.data.some((scale) => scale !== 0)) return;
    const [sums, squares] = [new Float64Array(this.size), new Float64Array(this.size)];
    const vectors = vectorsIn(sentences);
    for (const vector of vectors) {
      for (let i = 0; i < this.size; i++) {
        sums[i] += vector[i];
        squares[i] += vector[i] * vector[i];
      }
    }
    const count = vectors.length;
    const means = sums.map((sum) => sum / count);
    this.mean.assign(means);
    this.scale.assign(squares.map((square, i) => 1 / Math.sqrt(Math.max(square / count - means[i] ** 2, 1e-6))));
  }

  /** `[tokens, outputSize]`, with the sentences end to end. */
  forward(sentences: readonly Tokens[], pass: Pass): Tensor {
    const vectors = vectorsIn(sentences);
    const rows = zeros([vectors.length, this.size]);
    for (const [row, vector] of vectors.entries()) rows.data.set(vector, row * this.size);
    const standardised = dropout(mul(sub(rows, this.mean), this.scale), this.settings.dropout, pass);
    if (!this.projection) return standardised;
    // The projection has few numbers and little to spare, so it loses half as many.
    return dropout(this.projection.forward(standardised), this.settings.dropout / 2, pass);
  }
}

function vectorsIn(sentences: readonly Tokens[]): ArrayLike<number>[] {
  return sentences.flatMap(({ tokenVectors = [] }) => tokenVectors);
}
