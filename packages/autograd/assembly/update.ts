// Kernels for optimisers. Those that update take a source of `count` rows of `width` numbers, which belong to the
// targets' `rows`. Without `rows`, the source and the targets are alike, and `width` is 1.
import { cut, entry, flush, multiplyAdd, splat, storeLanes } from "./lanes";

const SMALLEST = memory.data<f32>([1e-35]);

/** The seven numbers at `settings` are β₁, 1 − β₁, β₂, 1 − β₂, the step size, eps and the shrinking factor. */
function adamOver(weights: i32, mean: i32, square: i32, gradient: i32, bytes: i32, settings: i32): void {
  const keepMean = splat(settings), takeMean = splat(settings + 4), keepSquare = splat(settings + 8), takeSquare = splat(settings + 12);
  const stepSize = splat(settings + 16), eps = splat(settings + 20), shrink = splat(settings + 24), smallest = splat(SMALLEST);
  for (let i: i32 = 0; i < bytes; i += 16) {
    const g = flush(v128.load(gradient + i));
    const m = flush(multiplyAdd(keepMean, v128.load(mean + i), f32x4.mul(takeMean, g)));
    const v = f32x4.pmax(multiplyAdd(keepSquare, v128.load(square + i), f32x4.mul(takeSquare, f32x4.mul(g, g))), smallest);
    const step = f32x4.div(f32x4.mul(stepSize, m), f32x4.add(f32x4.sqrt(v), eps));
    const moved = f32x4.sub(f32x4.mul(shrink, v128.load(weights + i)), step);
    if (bytes - i < 16) {
      storeLanes(mean + i, m, bytes - i), storeLanes(square + i, v, bytes - i), storeLanes(weights + i, moved, bytes - i);
      return;
    }
    v128.store(mean + i, m), v128.store(square + i, v), v128.store(weights + i, moved);
  }
}

export function adam(
  task: i32, tasks: i32, weights: i32, mean: i32, square: i32, gradient: i32, rows: i32, count: i32, width: i32, settings: i32,
): void {
  const first = cut(count, task, tasks, 16), last = cut(count, task + 1, tasks, 16), run = rows ? 1 : last - first;
  for (let i = first; i < last; i += run) {
    const to = 4 * width * (rows ? entry(rows, i) : i);
    adamOver(weights + to, mean + to, square + to, gradient + 4 * width * i, 4 * width * run, settings);
  }
}

/** The two numbers at `settings` are `keep` and `take`. */
function mixOver(target: i32, source: i32, bytes: i32, settings: i32): void {
  const keep = splat(settings), take = splat(settings + 4), smallest = splat(SMALLEST);
  for (let i: i32 = 0; i < bytes; i += 16) {
    const mixed = multiplyAdd(keep, v128.load(target + i), f32x4.mul(take, v128.load(source + i)));
    storeLanes(target + i, v128.andnot(mixed, f32x4.lt(f32x4.abs(mixed), smallest)), bytes - i);
  }
}

export function mix(task: i32, tasks: i32, target: i32, source: i32, rows: i32, count: i32, width: i32, settings: i32): void {
  const first = cut(count, task, tasks, 16), last = cut(count, task + 1, tasks, 16), run = rows ? 1 : last - first;
  for (let i = first; i < last; i += run) {
    mixOver(target + 4 * width * (rows ? entry(rows, i) : i), source + 4 * width * i, 4 * width * run, settings);
  }
}

/** Writes the sum of the squares of each stretch of `length` numbers, which is short enough for float32 to add up. */
export function squaredLength(task: i32, tasks: i32, sums: i32, array: i32, size: i32, length: i32): void {
  const count = (size + length - 1) / length;
  for (let stretch = cut(count, task, tasks), last = cut(count, task + 1, tasks); stretch < last; stretch++) {
    let at = array + 4 * stretch * length, even = f32x4.splat(0), odd = even;
    const end = array + 4 * min(size, (stretch + 1) * length);
    for (; at + 32 <= end; at += 32) {
      const x = flush(v128.load(at)), y = flush(v128.load(at, 16));
      even = multiplyAdd(x, x, even), odd = multiplyAdd(y, y, odd);
    }
    const lanes = f32x4.add(even, odd);
    let total: f64 = f32x4.extract_lane(lanes, 0) + f32x4.extract_lane(lanes, 1) + f32x4.extract_lane(lanes, 2) + f32x4.extract_lane(lanes, 3);
    for (; at < end; at += 4) total += <f64>load<f32>(at) * load<f32>(at);
    store<f64>(sums + 8 * stretch, total);
  }
}
