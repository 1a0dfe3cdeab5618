// Products with a float64 matrix that is given as a list of its allowed terms, as src/kernels/terms.ts has them.
import { exp, log } from "./functions64";
import { clear, cut, entry, storeLanes } from "./lanes";

@inline function get(array: i32, index: i32): f64 { return load<f64>(array + 8 * index); }
@inline function set(array: i32, index: i32, value: f64): void { store<f64>(array + 8 * index, value); }

export function maxPlus(
  task: i32, tasks: i32, result: i32, left: i32, ends: i32, rows: i32, values: i32, count: i32, inner: i32, columns: i32,
): void {
  for (let i = cut(count, task, tasks), last = cut(count, task + 1, tasks); i < last; i++) {
    const row = left + 8 * i * inner;
    for (let j: i32 = 0, term: i32 = 0; j < columns; j++) {
      let best = f64x2.splat(-Infinity);
      for (const end = entry(ends, j); term < end; term++) {
        best = f64x2.pmax(best, f64x2.add(v128.load64_splat(row + 8 * entry(rows, term)), v128.load64_splat(values + 8 * term)));
      }
      set(result, i * columns + j, f64x2.extract_lane(best, 0));
    }
  }
}

export function logProduct(
  task: i32, tasks: i32, result: i32, exps: i32, sums: i32, left: i32,
  ends: i32, rows: i32, values: i32, shifts: i32, count: i32, inner: i32, columns: i32,
): void {
  for (let i = cut(count, task, tasks), last = cut(count, task + 1, tasks); i < last; i++) {
    const row = left + 8 * i * inner, ownExps = exps + 8 * i * inner, ownSums = sums + 8 * i * columns;
    let top = f64x2.splat(-f64.MAX_VALUE);
    for (let k: i32 = 0; k < inner; k++) top = f64x2.pmax(top, v128.load64_splat(row + 8 * k));
    for (let at: i32 = 0; at < 8 * inner; at += 16) storeLanes(ownExps + at, exp(f64x2.sub(v128.load(row + at), top)), 8 * inner - at);
    for (let j: i32 = 0, term: i32 = 0; j < columns; j++) {
      let sum: f64 = 0;
      for (const end = entry(ends, j); term < end; term++) sum += get(ownExps, entry(rows, term)) * get(values, term);
      set(ownSums, j, sum);
    }
    for (let at: i32 = 0; at < 8 * columns; at += 16) {
      const logs = f64x2.add(f64x2.add(log(v128.load(ownSums + at)), top), v128.load(shifts + at));
      storeLanes(result + 8 * i * columns + at, logs, 8 * columns - at);
    }
  }
}

/** One task, since every row adds to `dRight`. */
export function logProductBackward(
  _task: i32, _tasks: i32, dLeft: i32, dRight: i32, ratios: i32, exps: i32,
  ends: i32, rows: i32, values: i32, count: i32, inner: i32, columns: i32,
): void {
  clear(dLeft, 8 * count * inner);
  for (let j: i32 = 0, term: i32 = 0; j < columns; j++) {
    for (const end = entry(ends, j); term < end; term++) {
      const weight = get(values, term), k = entry(rows, term);
      let total: f64 = 0;
      for (let i: i32 = 0, at = k, ratio = j; i < count; i++, at += inner, ratio += columns) {
        const part = get(ratios, ratio) * get(exps, at) * weight;
        set(dLeft, at, get(dLeft, at) + part);
        total += part;
      }
      if (dRight) set(dRight, k * columns + j, total);
    }
  }
}
