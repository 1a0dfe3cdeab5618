// Vectors that come with the sentences, one for each token, as from a pretrained transformer.
import { Module, mul, sub, type Tensor, zeros } from "@backtag/autograd";
import type { Tokens } from "@backtag/corpus";

/** Standardises each dimension by the training set, because a few of a transformer's are far larger than the others. */
export class TokenVectors extends Module {
  /** `[size]`. Both are 0 until `study` has measured them. */
  private readonly mean: Tensor;
  private readonly scale: Tensor;

  constructor(readonly size: number) {
    super();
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

  /** `[tokens, size]`, with the sentences end to end. */
  forward(sentences: readonly Tokens[]): Tensor {
    const vectors = vectorsIn(sentences);
    const rows = zeros([vectors.length, this.size]);
    for (const [row, vector] of vectors.entries()) rows.data.set(vector, row * this.size);
    return mul(sub(rows, this.mean), this.scale);
  }
}

function vectorsIn(sentences: readonly Tokens[]): ArrayLike<number>[] {
  return sentences.flatMap(({ tokenVectors = [] }) => tokenVectors);
}
