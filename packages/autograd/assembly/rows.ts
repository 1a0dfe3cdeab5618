// Moving rows, as `addRows` in src/ops/loops.ts has it.
import { at, multiplyAdd, storeLanes } from "./lanes";

/** `from`, `to` and `weights` are lists of `count`, or 0 for the default. */
export function addRows(target: usize, source: usize, width: i32, from: usize, to: usize, weights: usize, count: i32): void {
  for (let i = 0; i < count; i++) {
    const read = source + <usize>(from ? load<i32>((from + i) << 2) : i) * width;
    const write = target + <usize>(to ? load<i32>((to + i) << 2) : i) * width;
    const weight = f32x4.splat(weights ? load<f32>((weights + i) << 2) : 1);
    for (let j = 0; j < width; j += 4) storeLanes((write + j) << 2, multiplyAdd(weight, at(read, j), at(write, j)), width - j);
  }
}
