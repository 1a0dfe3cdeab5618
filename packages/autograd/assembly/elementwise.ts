// One strided loop for every function that works number by number, on up to three operands.
import * as single from "./functions32";
import * as double from "./functions64";
import { cut, entry, highHalf, joinHalves, lowHalf, storeLanes } from "./lanes";

/** The names of src/kernels/functions.ts, in its order. Those from `exp` on are for float32 only. */
enum Elementwise {
  copy, neg, abs, sign, sqrt, relu, add, sub, mul, div, maximum, minimum, eq, ne, lt, le, gt, ge, where,
  exp, log, log1p, logaddexp, tanh, sigmoid, gelu, geluSlope, sin, cos, pow,
}

@inline
function apply<T>(f: Elementwise, a: v128, b: v128, c: v128): v128 {
  const zero = v128.splat<T>(0), one = v128.splat<T>(1);
  switch (f) {
    case Elementwise.neg: return v128.neg<T>(a);
    case Elementwise.abs: return v128.abs<T>(a);
    case Elementwise.sign: return v128.bitselect(v128.neg<T>(one), v128.bitselect(one, a, v128.gt<T>(a, zero)), v128.lt<T>(a, zero));
    case Elementwise.sqrt: return v128.sqrt<T>(a);
    case Elementwise.relu: return v128.andnot(a, v128.le<T>(a, zero));
    case Elementwise.add: return v128.add<T>(a, b);
    case Elementwise.sub: return v128.sub<T>(a, b);
    case Elementwise.mul: return v128.mul<T>(a, b);
    case Elementwise.div: return v128.div<T>(a, b);
    case Elementwise.maximum: return v128.max<T>(a, b);
    case Elementwise.minimum: return v128.min<T>(a, b);
    case Elementwise.eq: return v128.and(v128.eq<T>(a, b), one);
    case Elementwise.ne: return v128.and(v128.ne<T>(a, b), one);
    case Elementwise.lt: return v128.and(v128.lt<T>(a, b), one);
    case Elementwise.le: return v128.and(v128.le<T>(a, b), one);
    case Elementwise.gt: return v128.and(v128.gt<T>(a, b), one);
    case Elementwise.ge: return v128.and(v128.ge<T>(a, b), one);
    case Elementwise.where: return v128.bitselect(c, b, v128.eq<T>(a, zero));
  }
  if (sizeof<T>() == 4) {
    switch (f) {
      case Elementwise.exp: return single.exp(a);
      case Elementwise.log: return single.log(a);
      case Elementwise.log1p: return single.log1p(a);
      case Elementwise.logaddexp: return single.logaddexp(a, b);
      case Elementwise.tanh: return single.tanh(a);
      case Elementwise.sigmoid: return single.sigmoid(a);
      case Elementwise.gelu: return single.gelu(a, false);
      case Elementwise.geluSlope: return single.gelu(a, true);
      case Elementwise.sin: return joinHalves(double.sin(lowHalf(a), zero), double.sin(highHalf(a), zero));
      case Elementwise.cos: return joinHalves(double.sin(lowHalf(a), f64x2.splat(0.5)), double.sin(highHalf(a), f64x2.splat(0.5)));
      case Elementwise.pow: return joinHalves(double.pow(lowHalf(a), lowHalf(b)), double.pow(highHalf(a), highHalf(b)));
    }
  }
  return a;
}

/** One line of the result. Each operand moves on by its step, which is 16, or 0 if it repeats one vector. */
@inline
function loop<T>(f: Elementwise, to: i32, bytes: i32, a: i32, stepA: i32, b: i32, stepB: i32, c: i32, stepC: i32): void {
  for (const end = to + bytes; to < end; to += 16, a += stepA, b += stepB, c += stepC) {
    storeLanes(to, apply<T>(f, v128.load(a), v128.load(b), v128.load(c)), end - to);
  }
}

/** Choosing the function at each turn would cost more than a sum does, so the most used ones get a copy of the loop. */
function line<T>(f: Elementwise, to: i32, bytes: i32, a: i32, stepA: i32, b: i32, stepB: i32, c: i32, stepC: i32): void {
  if (f == Elementwise.copy) loop<T>(Elementwise.copy, to, bytes, a, stepA, a, stepA, a, stepA);
  else if (f == Elementwise.add) loop<T>(Elementwise.add, to, bytes, a, stepA, b, stepB, b, stepB);
  else if (f == Elementwise.sub) loop<T>(Elementwise.sub, to, bytes, a, stepA, b, stepB, b, stepB);
  else if (f == Elementwise.mul) loop<T>(Elementwise.mul, to, bytes, a, stepA, b, stepB, b, stepB);
  else loop<T>(f, to, bytes, a, stepA, b, stepB, c, stepC);
}

/** Where `line` finds an operand. One that is broadcast along the line is first spread over a vector at `spare`. */
@inline
function operand<T>(at: i32, stride: i32, spare: i32): i32 {
  if (stride) return at;
  v128.store(spare, v128.load_splat<T>(at));
  return spare;
}

/** Copies a line whose numbers lie `stride` bytes apart, as in a transpose. */
function gather<T>(to: i32, bytes: i32, from: i32, stride: i32): void {
  const size: i32 = sizeof<T>(), end = to + bytes;
  for (; to + 4 * size <= end; to += 4 * size, from += 4 * stride) {
    store<T>(to, load<T>(from));
    store<T>(to + size, load<T>(from + stride));
    store<T>(to + 2 * size, load<T>(from + 2 * stride));
    store<T>(to + 3 * size, load<T>(from + 3 * stride));
  }
  for (; to < end; to += size, from += stride) store<T>(to, load<T>(from));
}

/** Fills numbers `first` to `last` of the result. */
function fill<T>(f: Elementwise, first: i32, last: i32, result: i32, a: i32, b: i32, c: i32, axes: i32, rank: i32, spare: i32): void {
  const size: i32 = sizeof<T>(), columns = entry(axes, 0), rows = entry(axes, 4);
  const alongA = entry(axes, 1), alongB = entry(axes, 2), alongC = entry(axes, 3);
  while (first < last) {
    let fromA = a, fromB = b, fromC = c;
    for (let axis = axes, rest = first; axis < axes + 16 * rank; rest /= entry(axis, 0), axis += 16) {
      const offset = size * (rest % entry(axis, 0));
      fromA += offset * entry(axis, 1), fromB += offset * entry(axis, 2), fromC += offset * entry(axis, 3);
    }
    // Dividing is slow, so the lines of the second axis are reached by adding.
    let count = columns - (first % columns);
    for (let row = (first / columns) % rows; row < rows && first < last; row++) {
      const to = result + size * first, bytes = size * min(count, last - first);
      if (alongA > 1) gather<T>(to, bytes, fromA, size * alongA);
      else {
        const atA = operand<T>(fromA, alongA, spare), atB = operand<T>(fromB, alongB, spare + 16), atC = operand<T>(fromC, alongC, spare + 32);
        line<T>(f, to, bytes, atA, 16 * alongA, atB, 16 * alongB, atC, 16 * alongC);
      }
      first += count;
      if (count < columns) break;
      fromA += size * entry(axes, 5), fromB += size * entry(axes, 6), fromC += size * entry(axes, 7);
    }
  }
}

/** `axes` is a `Layout` of src/kernels/layout.ts, whose strides count numbers. */
export function elementwise(
  task: i32, tasks: i32, f: Elementwise, isDouble: bool, result: i32, count: i32,
  a: i32, b: i32, c: i32, axes: i32, rank: i32, spare: i32,
): void {
  const first = cut(count, task, tasks, 16), last = cut(count, task + 1, tasks, 16);
  if (isDouble) fill<f64>(f, first, last, result, a, b, c, axes, rank, spare);
  else fill<f32>(f, first, last, result, a, b, c, axes, rank, spare);
}
