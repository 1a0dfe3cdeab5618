// Moving rows. The arithmetic is exactly that of the TypeScript twin, so either may do a given call.
import { addTo, clear, copy, cut, entry } from "./lanes";

/** Makes the moves that write to rows `top` to `bottom`. */
function move<T extends number>(
  result: i32, top: i32, bottom: i32, source: i32, bytes: i32, from: i32, to: i32, weights: i32, count: i32,
): void {
  clear(result + top * bytes, (bottom - top) * bytes);
  for (let i: i32 = 0; i < count; i++) {
    const row = to ? entry(to, i) : i;
    if (row < top || row >= bottom) continue;
    const read = source + (from ? entry(from, i) : i) * bytes, write = result + row * bytes;
    if (!to && !weights) {
      copy(write, read, bytes);
      continue;
    }
    if (!weights && sizeof<T>() == 4 && bytes >= 64) {
      addTo(write, read, bytes);
      continue;
    }
    const weight = weights ? load<T>(weights + i * sizeof<T>()) : <T>1, lanes = v128.splat<T>(weight);
    let j: i32 = 0;
    for (; j + 16 <= bytes; j += 16) v128.store(write + j, v128.add<T>(v128.load(write + j), v128.mul<T>(lanes, v128.load(read + j))));
    for (; j < bytes; j += sizeof<T>()) store<T>(write + j, load<T>(write + j) + weight * load<T>(read + j));
  }
}

/** `from`, `to` and `weights` are lists of `count`, or 0 for the default. The tasks divide the result's rows. */
export function moveRows(
  task: i32, tasks: i32, isDouble: bool, result: i32, rowCount: i32, source: i32, bytes: i32,
  from: i32, to: i32, weights: i32, count: i32,
): void {
  const top = cut(rowCount, task, tasks), bottom = cut(rowCount, task + 1, tasks);
  if (isDouble) move<f64>(result, top, bottom, source, bytes, from, to, weights, count);
  else move<f32>(result, top, bottom, source, bytes, from, to, weights, count);
}

/** Copies runs of `bytes`, which lie end to end in the source, to places `stride` apart. */
export function copyRuns(task: i32, tasks: i32, target: i32, source: i32, runs: i32, bytes: i32, first: i32, stride: i32): void {
  for (let i = cut(runs, task, tasks), last = cut(runs, task + 1, tasks); i < last; i++) {
    copy(target + first + i * stride, source + i * bytes, bytes);
  }
}
