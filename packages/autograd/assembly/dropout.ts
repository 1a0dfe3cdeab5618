// Dropout, with the same hash as its TypeScript twin.
import { cut, storeLanes } from "./lanes";

export function dropout(task: i32, tasks: i32, result: i32, x: i32, size: i32, seed: i32, threshold: i32, scale: f32): void {
  const first = cut(size, task, tasks, 16), end = 4 * cut(size, task + 1, tasks, 16);
  const firstFactor = i32x4.splat(0x85ebca6b), secondFactor = i32x4.splat(0xc2b2ae35), four = i32x4.splat(4);
  const thresholds = i32x4.splat(threshold), scales = f32x4.splat(scale);
  let counters = i32x4.add(i32x4.splat(seed + first), i32x4(0, 1, 2, 3));
  for (let at = 4 * first; at < end; at += 16, counters = i32x4.add(counters, four)) {
    const once = i32x4.mul(v128.xor(counters, i32x4.shr_u(counters, 16)), firstFactor);
    const twice = i32x4.mul(v128.xor(once, i32x4.shr_u(once, 13)), secondFactor);
    const dropped = i32x4.lt_s(i32x4.shr_u(twice, 2), thresholds);
    storeLanes(result + at, v128.andnot(f32x4.mul(v128.load(x + at), scales), dropped), end - at);
  }
}
