// The kernels in WebAssembly SIMD, whose source is in assembly/. Each method only lists a kernel's arguments. Where
// there is no such kernel, as for float64's tanh, it leaves the work to its TypeScript twin, which is `super`.
//
// A result must not depend on where its arrays lie. So a method chooses by that only where both kernels are exact.
import { copyRun, dtypeOf, type FloatArray, reserve } from "../data.js";
import type { Block } from "../shape.js";
import { isRounding } from "./backend.js";
import { type Argument, callKernel, Integers, Output, Scratch, tasksFor } from "./call.js";
import { type ElementwiseName, FUNCTIONS } from "./functions.js";
import type * as K from "./kernels.js";
import { type Layout, layoutOf } from "./layout.js";
import type { ReductionName, RewriteName } from "./lines.js";
import { SAVED_BLOCKS } from "./lstm.js";
import { forEachRun, TypeScriptKernels } from "./typescript.js";
import { currentWorkspace } from "./workspace.js";

/** The enum of assembly/elementwise.ts lists the functions in the same order. */
const CODES = new Map(Object.keys(FUNCTIONS).map((name, code) => [name, code]));
const FIRST_FOR_FLOAT32_ONLY = CODES.get("exp") as number;
/** These kernels answer NaN outside the range that they are good for. */
const FIRST_WITH_A_RANGE = CODES.get("sin") as number;

/** What `takeScratch` in assembly/matmul.ts divides up. */
const PRODUCT_SCRATCH = new Scratch(420_000);
/** How many squares float32 adds up before the sum goes into float64. */
const STRETCH = 512;
/** How many numbers of each array an update copies in at a time, so that they stay in the cache. */
const CHUNK = 20_000;

const isSingle = (array: FloatArray): array is Float32Array => array instanceof Float32Array;
const isInWorkspace = (array: FloatArray): boolean => currentWorkspace()?.holds(array) ?? false;
const doubles = (size: number): Float64Array => reserve("float64", size) as Float64Array;

export class WasmKernels extends TypeScriptKernels {
  override elementwise(name: ElementwiseName, layout: Layout, operands: readonly FloatArray[]): FloatArray {
    const a = operands[0];
    const { size, axes } = layout;
    const code = CODES.get(name) as number;
    const isCostly = code >= FIRST_FOR_FLOAT32_ONLY;
    // To copy long runs, or a small part, from outside the workspace, there is no need to copy the array in first.
    const isPlainCopy =
      name === "copy" && !isInWorkspace(a) && (a.length > 4 * size || (axes[1] <= 1 && axes[0] > 200));
    if (isPlainCopy || (isCostly && !isSingle(a))) return super.elementwise(name, layout, operands);
    const result = reserve(dtypeOf(a), size);
    const args = [
      code,
      !isSingle(a),
      new Output(result),
      size,
      a,
      operands.at(1),
      operands.at(2),
      new Integers(axes),
      axes.length / 4,
      new Scratch(64),
    ];
    const isDone = callKernel("elementwise", tasksFor(isCostly ? 4 * size : size), args);
    const isInRange = code < FIRST_WITH_A_RANGE || !result.includes(Number.NaN);
    return isDone && isInRange ? result : super.elementwise(name, layout, operands);
  }

  override reduce(name: ReductionName, x: FloatArray, block: Block): FloatArray {
    if (!isSingle(x) || (name !== "sum" && name !== "logsumexp")) return super.reduce(name, x, block);
    const [outer, length, inner] = block;
    const result = reserve("float32", outer * inner);
    const args =
      name === "sum"
        ? [x, outer, length, inner, new Scratch(2100)]
        : [this.swapLastAxes(x, block), result.length, 4 * length];
    const tasks = tasksFor(name === "sum" ? x.length : 4 * x.length);
    return callKernel(name, tasks, [new Output(result), ...args]) ? result : super.reduce(name, x, block);
  }

  override rewrite(name: RewriteName, x: FloatArray, block: Block): FloatArray {
    if (!isSingle(x) || name !== "softmax") return super.rewrite(name, x, block);
    const [outer, length, inner] = block;
    const result = reserve("float32", x.length);
    const args = [new Output(result), this.swapLastAxes(x, block), outer * inner, 4 * length];
    const isDone = callKernel(name, tasksFor(4 * x.length), args);
    return isDone ? this.swapLastAxes(result, [outer, inner, length]) : super.rewrite(name, x, block);
  }

  /** Transposes each matrix of a block, for the kernels that want the numbers of a line side by side. */
  private swapLastAxes(x: FloatArray, [outer, rows, columns]: Block): FloatArray {
    if (rows === 1 || columns === 1) return x;
    return this.elementwise("copy", layoutOf([outer, columns, rows], [[rows * columns, 1, columns]]), [x]);
  }

  override layerNorm(x: FloatArray, weight: FloatArray, bias: FloatArray, eps: number): K.Normalized {
    if (!isSingle(x)) return super.layerNorm(x, weight, bias, eps);
    const [y, standardized, scales] = [x.length, x.length, x.length / weight.length].map((size) =>
      reserve("float32", size),
    );
    const args = [...outputs([y, standardized, scales]), x, weight, bias, scales.length, weight.byteLength, eps];
    const isDone = callKernel("layerNorm", tasksFor(3 * x.length), args);
    return isDone ? { y, standardized, scales } : super.layerNorm(x, weight, bias, eps);
  }

  override layerNormBackward(g: FloatArray, weight: FloatArray, forward: K.Normalized): FloatArray {
    if (!isSingle(g)) return super.layerNormBackward(g, weight, forward);
    const { standardized, scales } = forward;
    const result = reserve("float32", g.length);
    const args = [new Output(result), g, weight, standardized, scales, scales.length, weight.byteLength];
    const isDone = callKernel("layerNormBackward", tasksFor(3 * g.length), args);
    return isDone ? result : super.layerNormBackward(g, weight, forward);
  }

  override multiply(left: K.Matrices, right: K.Matrices, sizes: K.ProductSizes, bias?: FloatArray): FloatArray {
    const [batch, rows, inner, columns] = sizes;
    if (inner === 0) return super.multiply(left, right, sizes, bias);
    const result = reserve(dtypeOf(left.data), batch * rows * columns);
    const bytes = result.BYTES_PER_ELEMENT;
    // biome-ignore format: the arguments are grouped by their matrix
    const args = [
      new Output(result),
      left.data, bytes * left.rowStride, bytes * left.columnStride,
      right.data, bytes * right.rowStride, bytes * right.columnStride,
      bias, batch, rows, inner, columns, isRounding(), PRODUCT_SCRATCH,
    ];
    const name = isSingle(result) ? "multiply" : "multiplyDoubles";
    const isDone = callKernel(name, tasksFor((result.length * inner) / 8), args);
    return isDone ? result : super.multiply(left, right, sizes, bias);
  }

  override moveRows(source: FloatArray, width: number, moves: K.RowMoves, rowCount: number): FloatArray {
    const { from, to, weights } = moves;
    const count = (from ?? to)?.length ?? rowCount;
    // Copying a number is far quicker than adding it, so a table is copied in if enough of it is read.
    const isWorthCopying = source.length <= (to || weights ? 8 : 1) * count * width;
    if (!isInWorkspace(source) && !isWorthCopying) return super.moveRows(source, width, moves, rowCount);
    const result = reserve(dtypeOf(source), rowCount * width);
    const bytes = width * source.BYTES_PER_ELEMENT;
    const args = [!isSingle(source), new Output(result), rowCount, source, bytes, from, to, weights, count];
    const isDone = callKernel("moveRows", tasksFor(count * width), args);
    return isDone ? result : super.moveRows(source, width, moves, rowCount);
  }

  override copyRuns(source: FloatArray, runs: number, target: FloatArray, first: number, stride: number): void {
    const sizes = [source.length / runs, first, stride].map((count) => count * source.BYTES_PER_ELEMENT);
    // A target outside the workspace would have to be copied in and out whole.
    const isDone =
      runs > 1 &&
      isInWorkspace(target) &&
      callKernel("copyRuns", 1, [new Output(target, true), source, runs, ...sizes]);
    if (!isDone) super.copyRuns(source, runs, target, first, stride);
  }

  override dropout(x: FloatArray, seed: number, threshold: number, scale: number): FloatArray {
    if (!isSingle(x)) return super.dropout(x, seed, threshold, scale);
    const result = reserve("float32", x.length);
    const isDone = callKernel("dropout", tasksFor(2 * x.length), [
      new Output(result),
      x,
      x.length,
      seed,
      threshold,
      scale,
    ]);
    return isDone ? result : super.dropout(x, seed, threshold, scale);
  }

  override squaredLength(x: FloatArray): number {
    if (!isSingle(x)) return super.squaredLength(x);
    const sums = doubles(Math.ceil(x.length / STRETCH));
    const isDone = callKernel("squaredLength", tasksFor(x.length), [new Output(sums), x, x.length, STRETCH]);
    const total = sums.reduce((a, b) => a + b, 0);
    return isDone && total < Infinity ? total : super.squaredLength(x); // float32 overflows sooner
  }

  override mix(target: FloatArray, keep: number, source: K.Rows, take: number): void {
    if (isSingle(target)) this.update("mix", [target], source, Float32Array.of(keep, take));
    else super.mix(target, keep, source, take);
  }

  override adam(state: K.AdamState, gradient: K.Rows, step: K.AdamStep): void {
    const { beta1, beta2, stepSize, eps, shrink } = step;
    const settings = Float32Array.of(beta1, 1 - beta1, beta2, 1 - beta2, stepSize, eps, shrink);
    if (isSingle(state[0])) this.update("adam", state, gradient, settings);
    else super.adam(state, gradient, step);
  }

  /** Runs a kernel of assembly/update.ts. Of targets outside the workspace, only what is updated is copied in. */
  private update(name: string, targets: FloatArray[], source: K.Rows, settings: Float32Array): void {
    const run = (arrays: FloatArray[], { data, rows }: K.Rows): boolean => {
      const count = rows?.length ?? data.length;
      const outputs = arrays.map((array) => new Output(array, true));
      const tasks = tasksFor(arrays.length * data.length);
      return callKernel(name, tasks, [...outputs, data, rows, count, data.length / count, settings]);
    };
    if (targets.every(isInWorkspace) && run(targets, source)) return;
    const { data, rows } = source;
    const parts = rows ? targets.map(() => reserve("float32", data.length)) : targets;
    const forEachRow = (visit: (i: number, from: number, to: number, size: number) => void): void => {
      if (rows) for (const i of targets.keys()) forEachRun(source, (from, to, size) => visit(i, from, to, size));
    };
    forEachRow((i, from, to, size) => copyRun(targets[i], to, parts[i], from, size));
    for (let first = 0; first < data.length; first += CHUNK) {
      const chunkOf = (array: FloatArray): FloatArray => array.subarray(first, first + CHUNK);
      run(parts.map(chunkOf), { data: chunkOf(data) });
    }
    forEachRow((i, from, to, size) => copyRun(parts[i], from, targets[i], to, size));
  }

  override maxPlus(left: Float64Array, right: K.Terms): Float64Array {
    const { rowCount, ends, rows, values } = right;
    const count = left.length / rowCount;
    const result = doubles(count * ends.length);
    const args = [new Output(result), left, ends, rows, values, count, rowCount, ends.length];
    return callKernel("maxPlus", tasksFor(2 * count * rows.length), args) ? result : super.maxPlus(left, right);
  }

  override logProduct(left: Float64Array, right: K.Terms): K.LogProduct {
    const { rowCount, ends, rows, values, shifts } = right;
    const count = left.length / rowCount;
    const [logs, exps, sums] = [doubles(count * ends.length), doubles(left.length), doubles(count * ends.length)];
    const outputs = [new Output(logs), new Output(exps), new Output(sums)];
    const args = [...outputs, left, ends, rows, values, shifts, count, rowCount, ends.length];
    const isDone = callKernel("logProduct", tasksFor(2 * count * rows.length), args);
    return isDone ? { logs, exps, sums } : super.logProduct(left, right);
  }

  override logProductBackward(
    ratios: Float64Array,
    exps: Float64Array,
    right: K.Terms,
    dRight?: Float64Array,
  ): Float64Array {
    const { rowCount, ends, rows, values } = right;
    const dLeft = doubles(exps.length);
    const sizes = [exps.length / rowCount, rowCount, ends.length];
    const args = [new Output(dLeft), dRight && new Output(dRight, true), ratios, exps, ends, rows, values, ...sizes];
    return callKernel("logProductBackward", 1, args) ? dLeft : super.logProductBackward(ratios, exps, right, dRight);
  }

  override lstm(recurrence: K.Recurrence, saves: boolean): ReturnType<K.Kernels["lstm"]> {
    const { size, schedule, inputs, weights, start } = recurrence;
    if (!isSingle(weights[0])) return super.lstm(recurrence, saves);
    const result = reserve("float32", recurrence.result.rows * weights.length * size);
    const saved = saves ? weights.map(() => reserve("float32", schedule.rows.length * SAVED_BLOCKS * size)) : [];
    const args = [new Output(result), outputs(saved), inputs, weights, start, ...recurrenceArguments(recurrence, 22)];
    return callKernel("lstm", weights.length, args) ? { result, saved } : super.lstm(recurrence, saves);
  }

  override lstmBackward(recurrence: K.Recurrence, saved: readonly FloatArray[], g: FloatArray): K.RecurrenceArrays {
    if (!isSingle(g)) return super.lstmBackward(recurrence, saved, g);
    const like = ({ length }: FloatArray): FloatArray => reserve("float32", length);
    const [inputs, weights] = [recurrence.inputs.map(like), recurrence.weights.map(like)];
    const start = recurrence.start && like(recurrence.start);
    const isDone = callKernel("lstmBackward", weights.length, [
      ...[outputs(inputs), outputs(weights), start && new Output(start), inputs[0].length / (4 * recurrence.size)],
      ...[g, saved, recurrence.weights],
      ...recurrenceArguments(recurrence, recurrence.schedule.rows.length),
    ]);
    return isDone ? { inputs, weights, start } : super.lstmBackward(recurrence, saved, g);
  }
}

const outputs = (arrays: FloatArray[]): Output[] => arrays.map((array) => new Output(array));

/** The last arguments of both LSTM kernels. Their scratch holds some rows of gates, the states and the packed weights. */
function recurrenceArguments({ size, schedule, result }: K.Recurrence, rowsOfGates: number): Argument[] {
  const { running, order, starts, rows } = schedule;
  const numbers = rowsOfGates * 4 * size + 2 * order.length * size + 5 * (size + 8) ** 2;
  return [
    ...[result.output, result.finalHidden, result.finalCell],
    ...[running, running.length, order, order.length, starts, rows, size, isRounding()],
    new Scratch(PRODUCT_SCRATCH.bytes + 4 * numbers + 20_000),
  ];
}
