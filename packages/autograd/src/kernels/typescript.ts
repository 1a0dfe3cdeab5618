// Every kernel as plain loops. These are the definitions that the WebAssembly kernels are tested against. They also do
// the work where there is no SIMD, and some of float64's. They never round products to 16 bits.
import { allocate, copyRun, dtypeOf, type FloatArray, reserve } from "../data.js";
import type { Block } from "../shape.js";
import { type ElementwiseName, FUNCTIONS } from "./functions.js";
import type * as K from "./kernels.js";
import type { Layout } from "./layout.js";
import { forEachLine, REDUCTIONS, REWRITES, type ReductionName, type RewriteName, sum } from "./lines.js";
import { lstm, lstmBackward } from "./lstm.js";
import { logProduct, logProductBackward, maxPlus } from "./terms.js";

export class TypeScriptKernels implements K.Kernels {
  elementwise(name: ElementwiseName, { size, axes }: Layout, operands: readonly FloatArray[]): FloatArray {
    const [a, b = a, c = a] = operands;
    const f: (a: number, b: number, c: number) => number = FUNCTIONS[name];
    const result = reserve(dtypeOf(a), size);
    let next = 0;
    const visit = (axis: number, i: number, j: number, k: number): void => {
      const length = axes[axis];
      const [byA, byB, byC] = [axes[axis + 1], axes[axis + 2], axes[axis + 3]];
      if (axis > 0) {
        for (let n = 0; n < length; n++) visit(axis - 4, i + n * byA, j + n * byB, k + n * byC);
        return;
      }
      if (name === "copy" && byA === 1) copyRun(a, i, result, next, length);
      else if (name === "copy" && byA === 0) result.fill(a[i], next, next + length);
      else for (let n = 0; n < length; n++) result[next + n] = f(a[i + n * byA], b[j + n * byB], c[k + n * byC]);
      next += length;
    };
    if (size > 0) visit(axes.length - 4, 0, 0, 0);
    return result;
  }

  reduce(name: ReductionName, x: FloatArray, block: Block): FloatArray {
    const result = reserve(dtypeOf(x), block[0] * block[2]);
    const f = REDUCTIONS[name];
    forEachLine(x, block, (line, index) => {
      result[index] = f(line);
    });
    return result;
  }

  rewrite(name: RewriteName, x: FloatArray, block: Block): FloatArray {
    const result = allocate(dtypeOf(x), x.length);
    const f = REWRITES[name];
    forEachLine(x, block, (line) => f(line, result));
    return result;
  }

  layerNorm(x: FloatArray, weight: FloatArray, bias: FloatArray, eps: number): K.Normalized {
    const width = weight.length;
    const [y, standardized, scales] = [x.length, x.length, x.length / width].map((size) => reserve(dtypeOf(x), size));
    forEachLine(x, [scales.length, width, 1], (line, row) => {
      const mean = sum(line) / width;
      let squares = 0;
      for (let i = line.first; i < line.end; i++) squares += (x[i] - mean) ** 2;
      scales[row] = 1 / Math.sqrt(squares / width + eps);
      for (let i = line.first, j = 0; j < width; i++, j++) {
        standardized[i] = (x[i] - mean) * scales[row];
        y[i] = standardized[i] * weight[j] + bias[j];
      }
    });
    return { y, standardized, scales };
  }

  layerNormBackward(g: FloatArray, weight: FloatArray, { standardized, scales }: K.Normalized): FloatArray {
    const width = weight.length;
    const d = g.map((value, i) => value * weight[i % width]);
    forEachLine(d, [scales.length, width, 1], (line, row) => {
      const mean = sum(line) / width;
      let along = 0;
      for (let i = line.first; i < line.end; i++) along += (d[i] * standardized[i]) / width;
      for (let i = line.first; i < line.end; i++) d[i] = (d[i] - mean - standardized[i] * along) * scales[row];
    });
    return d;
  }

  multiply(left: K.Matrices, right: K.Matrices, sizes: K.ProductSizes, bias?: FloatArray): FloatArray {
    const [batch, rows, inner, columns] = sizes;
    const { data: a, rowStride: aByI, columnStride: aByK } = left;
    const { data: b, rowStride: bByK, columnStride: bByJ } = right;
    const result = reserve(dtypeOf(a), batch * rows * columns);
    for (let n = 0, next = 0; n < batch; n++) {
      for (let i = 0; i < rows; i++) {
        for (let j = 0; j < columns; j++) {
          const row = n * rows * inner + i * aByI;
          const column = n * inner * columns + j * bByJ;
          let total = 0;
          for (let k = 0; k < inner; k++) total += a[row + k * aByK] * b[column + k * bByK];
          result[next++] = bias ? total + bias[j] : total;
        }
      }
    }
    return result;
  }

  moveRows(source: FloatArray, width: number, { from, to, weights }: K.RowMoves, rowCount: number): FloatArray {
    const result = allocate(dtypeOf(source), rowCount * width);
    const isSingle = source instanceof Float32Array;
    for (let i = 0, count = (from ?? to)?.length ?? rowCount; i < count; i++) {
      const read = (from ? from[i] : i) * width;
      const write = (to ? to[i] : i) * width;
      // A plain lookup writes each row once, so it can copy.
      if (!to && !weights) copyRun(source, read, result, write, width);
      else if (!weights) for (let j = 0; j < width; j++) result[write + j] += source[read + j];
      // Each product is rounded as WebAssembly rounds it, so that both kernels give the very same sums.
      else if (isSingle)
        for (let j = 0; j < width; j++) result[write + j] += Math.fround(weights[i] * source[read + j]);
      else for (let j = 0; j < width; j++) result[write + j] += weights[i] * source[read + j];
    }
    return result;
  }

  copyRuns(source: FloatArray, runs: number, target: FloatArray, first: number, stride: number): void {
    const length = source.length / runs;
    for (let i = 0; i < runs; i++) copyRun(source, i * length, target, first + i * stride, length);
  }

  /** The hash is MurmurHash3's mixer, of the seed plus the number's place. */
  dropout(x: FloatArray, seed: number, threshold: number, scale: number): FloatArray {
    const result = reserve(dtypeOf(x), x.length);
    for (let i = 0; i < x.length; i++) {
      const once = Math.imul((seed + i) ^ ((seed + i) >>> 16), 0x85ebca6b);
      const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
      result[i] = twice >>> 2 < threshold ? 0 : x[i] * scale;
    }
    return result;
  }

  squaredLength(x: FloatArray): number {
    let squares = 0;
    for (let i = 0; i < x.length; i++) squares += x[i] * x[i];
    return squares;
  }

  mix(target: FloatArray, keep: number, source: K.Rows, take: number): void {
    const { data } = source;
    const isSingle = target instanceof Float32Array;
    forEachRun(source, (from, to, size) => {
      for (let i = 0; i < size; i++) {
        const mixed = keep * target[to + i] + take * data[from + i];
        target[to + i] = isSingle ? flush(mixed) : mixed;
      }
    });
  }

  adam([weights, mean, square]: K.AdamState, gradient: K.Rows, step: K.AdamStep): void {
    forEachRun(gradient, (from, to, size) => {
      const { beta1, beta2, stepSize, eps, shrink } = step;
      for (let i = 0; i < size; i++) {
        const g = gradient.data[from + i];
        const m = flush(beta1 * mean[to + i] + (1 - beta1) * g);
        const v = flush(beta2 * square[to + i] + (1 - beta2) * g * g);
        mean[to + i] = m;
        square[to + i] = v;
        weights[to + i] = shrink * weights[to + i] - (stepSize * m) / (Math.sqrt(v) + eps);
      }
    });
  }

  maxPlus(left: Float64Array, right: K.Terms): Float64Array {
    return maxPlus(left, right);
  }

  logProduct(left: Float64Array, right: K.Terms): K.LogProduct {
    return logProduct(left, right);
  }

  logProductBackward(ratios: Float64Array, exps: Float64Array, right: K.Terms, dRight?: Float64Array): Float64Array {
    return logProductBackward(ratios, exps, right, dRight);
  }

  lstm(recurrence: K.Recurrence, saves: boolean): ReturnType<K.Kernels["lstm"]> {
    return lstm(this, recurrence, saves);
  }

  lstmBackward(recurrence: K.Recurrence, saved: readonly FloatArray[], g: FloatArray): K.RecurrenceArrays {
    return lstmBackward(this, recurrence, saved, g);
  }
}

/** Visits `Rows` a run at a time: `size` numbers lie at `from` in its data, and belong at `to` in the whole array. */
export function forEachRun({ data, rows }: K.Rows, visit: (from: number, to: number, size: number) => void): void {
  if (!rows) visit(0, 0, data.length);
  else for (let i = 0, size = data.length / rows.length; i < rows.length; i++) visit(i * size, rows[i] * size, size);
}

/** State that only decays would end up subnormal, and some processors are very slow at those numbers. */
function flush(value: number): number {
  return Math.abs(value) < 1e-35 ? 0 : value;
}
