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
      case Elementwise.gelu: return f32x4.mul(a, single.rise(a, single.NORMAL));
      case Elementwise.geluSlope: return single.rise(a, single.GELU_SLOPE);
      case Elementwise.sin: return joinHalves(double.sin(lowHalf(a), zero), double.sin(highHalf(a), zero));
      case Elementwise.cos: return joinHalves(double.sin(lowHalf(a), f64x2.splat(0.5)), double.sin(highHalf(a), f64x2.splat(0.5)));
      case Elementwise.pow: return joinHalves(double.pow(lowHalf(a), lowHalf(b)), double.pow(highHalf(a), highHalf(b)));
    }
  }
  return a;
}

/** Whole vectors of a line. Each operand moves on by its step, which is 16, or 0 if it repeats one vector. */
@inline
function loop<T>(f: Elementwise, to: i32, bytes: i32, a: i32, stepA: i32, b: i32, stepB: i32, c: i32, stepC: i32): void {
  for (const end = to + bytes; to < end; to += 16, a += stepA, b += stepB, c += stepC) {
    const x = v128.load(a), isUnary = f < Elementwise.add || (f >= Elementwise.exp && f != Elementwise.logaddexp && f != Elementwise.pow);
    v128.store(to, apply<T>(f, x, isUnary ? x : v128.load(b), f == Elementwise.where ? v128.load(c) : x));
  }
}

/** The same for a sum or the like, four vectors at a turn, since its arithmetic costs less than the counting. */
@inline
function quickLoop<T>(f: Elementwise, to: i32, bytes: i32, a: i32, stepA: i32, b: i32, stepB: i32): void {
  const end = to + bytes, twiceA = 2 * stepA, twiceB = 2 * stepB;
  for (; to + 64 <= end; to += 64, a += 2 * twiceA, b += 2 * twiceB) {
    const p = applyAt<T>(f, a, b), q = applyAt<T>(f, a + stepA, b + stepB);
    const r = applyAt<T>(f, a + twiceA, b + twiceB), s = applyAt<T>(f, a + twiceA + stepA, b + twiceB + stepB);
    v128.store(to, p), v128.store(to, q, 16), v128.store(to, r, 32), v128.store(to, s, 48);
  }
  for (; to < end; to += 16, a += stepA, b += stepB) v128.store(to, applyAt<T>(f, a, b));
}

@inline
function applyAt<T>(f: Elementwise, a: i32, b: i32): v128 {
  if (f == Elementwise.copy) return v128.load(a);
  const x = v128.load(a), y = v128.load(b);
  return f == Elementwise.add ? v128.add<T>(x, y) : f == Elementwise.sub ? v128.sub<T>(x, y) : v128.mul<T>(x, y);
}

/** Choosing the function at each turn would cost more than most functions do, so the usual ones get a copy of the loop. */
function vectors<T>(f: Elementwise, to: i32, bytes: i32, a: i32, stepA: i32, b: i32, stepB: i32, c: i32, stepC: i32): void {
  switch (f) {
    case Elementwise.copy: return quickLoop<T>(Elementwise.copy, to, bytes, a, stepA, b, stepB);
    case Elementwise.neg: return loop<T>(Elementwise.neg, to, bytes, a, stepA, b, stepB, c, stepC);
    case Elementwise.relu: return loop<T>(Elementwise.relu, to, bytes, a, stepA, b, stepB, c, stepC);
    case Elementwise.add: return quickLoop<T>(Elementwise.add, to, bytes, a, stepA, b, stepB);
    case Elementwise.sub: return quickLoop<T>(Elementwise.sub, to, bytes, a, stepA, b, stepB);
    case Elementwise.mul: return quickLoop<T>(Elementwise.mul, to, bytes, a, stepA, b, stepB);
    case Elementwise.div: return loop<T>(Elementwise.div, to, bytes, a, stepA, b, stepB, c, stepC);
    case Elementwise.where: return loop<T>(Elementwise.where, to, bytes, a, stepA, b, stepB, c, stepC);
    case Elementwise.tanh: return loop<T>(Elementwise.tanh, to, bytes, a, stepA, b, stepB, c, stepC);
    case Elementwise.sigmoid: return loop<T>(Elementwise.sigmoid, to, bytes, a, stepA, b, stepB, c, stepC);
    case Elementwise.gelu: return loop<T>(Elementwise.gelu, to, bytes, a, stepA, b, stepB, c, stepC);
    case Elementwise.geluSlope: return loop<T>(Elementwise.geluSlope, to, bytes, a, stepA, b, stepB, c, stepC);
  }
  loop<T>(f, to, bytes, a, stepA, b, stepB, c, stepC);
}

/** A last vector that is not whole is made at `spare`, and copied from there. */
@inline
function line<T>(f: Elementwise, to: i32, bytes: i32, a: i32, stepA: i32, b: i32, stepB: i32, c: i32, stepC: i32, spare: i32): void {
  const count = bytes >> 4, whole = 16 * count;
  vectors<T>(f, to, whole, a, stepA, b, stepB, c, stepC);
  if (whole == bytes) return;
  vectors<T>(f, spare, 16, a + count * stepA, 0, b + count * stepB, 0, c + count * stepC, 0);
  storeLanes(to + whole, v128.load(spare), bytes - whole);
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
        line<T>(f, to, bytes, atA, 16 * alongA, atB, 16 * alongB, atC, 16 * alongC, spare + 48);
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
