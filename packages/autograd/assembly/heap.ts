// A second module: kernels that work on a training run's tensors where they lie.
// src/fast/heap.ts joins each to its plain definition.
import { at, flush, multiplyAdd, storeLanes } from "./lanes";

export { adam } from "./adam";
export { addRows } from "./rows";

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
