// A second module: kernels that work on a training run's tensors where they lie.
// src/fast/in-place.ts joins each to its plain definition.
import { adam } from "./adam";
import { at, flush, multiplyAdd, put, storeLanes } from "./lanes";

export { addRows } from "./rows";

/** The gradient has `count` rows, which belong to the weights' `rows`. Rows are short, and a call for each would cost a sixth more. */
export function adamRows(
  weights: usize, mean: usize, square: usize, gradient: usize, rows: usize, count: i32, width: i32,
  beta1: f64, beta2: f64, stepSize: f32, eps: f32, shrink: f32,
): void {
  for (let i = 0; i < count; i++) {
    const to = <usize>load<i32>((rows + i) << 2) * width;
    adam(weights + to, gradient + i * width, mean + to, square + to, width, beta1, beta2, stepSize, eps, shrink);
  }
}

export function mixInto(target: usize, keep: f32, source: usize, take: f32, size: i32): void {
  const keeps = f32x4.splat(keep), takes = f32x4.splat(take);
  for (let i = 0; i < size; i += 4) {
    storeLanes((target + i) << 2, multiplyAdd(keeps, at(target, i), f32x4.mul(takes, at(source, i))), size - i);
  }
}

/** The sum goes into float64 every few hundred numbers, before float32 could lose much of it. */
export function squaredLength(array: usize, size: i32): f64 {
  let total: f64 = 0, i = 0;
  while (i + 4 <= size) {
    let sums = f32x4.splat(0);
    for (const end = min(size - 3, i + 256); i < end; i += 4) {
      const x = flush(at(array, i));
      sums = multiplyAdd(x, x, sums);
    }
    total += f32x4.extract_lane(sums, 0) + f32x4.extract_lane(sums, 1) + f32x4.extract_lane(sums, 2) + f32x4.extract_lane(sums, 3);
  }
  for (; i < size; i++) total += <f64>load<f32>((array + i) << 2) * load<f32>((array + i) << 2);
  return total;
}

/** Sums or products, of floats or doubles. It fills whole vectors, for which an arena leaves room. */
export function fillByPairs(data: usize, left: usize, right: usize, bytes: i32, isDouble: bool, isSum: bool): void {
  for (let i = 0; 4 * i < bytes; i += 4) {
    const a = at(left, i), b = at(right, i);
    put(data, i, isDouble ? (isSum ? f64x2.add(a, b) : f64x2.mul(a, b)) : isSum ? f32x4.add(a, b) : f32x4.mul(a, b));
  }
}

/** Over three axes, each with its length and its stride. A number has `size` bytes. */
export function readStrided(
  result: usize, data: usize, size: i32, outer: i32, middle: i32, inner: i32, outerStride: i32, middleStride: i32, innerStride: i32,
): void {
  for (let i = 0, to = result << 2; i < outer; i++) {
    for (let j = 0; j < middle; j++) {
      let from = (data << 2) + (i * outerStride + j * middleStride) * size;
      for (const end = to + inner * size; to < end; to += size, from += innerStride * size) {
        if (size == 8) store<u64>(to, load<u64>(from));
        else store<u32>(to, load<u32>(from));
      }
    }
  }
}
