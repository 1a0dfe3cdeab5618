// Four float32 lanes at a time. Addresses count bytes here; the exported kernels take theirs in floats.

/** Four numbers of an array, from `index` on. Both count floats. */
@inline export function at(array: usize, index: i32): v128 { return v128.load((array + index) << 2); }

/**
 * Stores them. A caller that runs past its array's end must put back what was there. That is quicker than
 * `storeLanes`, but not safe where another thread may read those numbers.
 */
@inline export function put(array: usize, index: i32, lanes: v128): void { v128.store((array + index) << 2, lanes); }

/** Stores the first `count` lanes, or all four. Loads may run past an array's end: scratch leaves room for that. */
@inline
export function storeLanes(at: usize, lanes: v128, count: i32): void {
  if (count >= 4) {
    v128.store(at, lanes);
  } else {
    v128.store_lane<f32>(at, lanes, 0);
    if (count > 1) v128.store_lane<f32>(at, lanes, 1, 4);
    if (count > 2) v128.store_lane<f32>(at, lanes, 2, 8);
  }
}

// V8 rebuilds a vector literal with three instructions at each use, whereas a load is one.
const CONSTANTS = memory.data<f32>([1, 1e-15]);

@inline export function one(): v128 { return v128.load32_splat(CONSTANTS); }
@inline export function multiplyAdd(a: v128, b: v128, c: v128): v128 { return f32x4.add(f32x4.mul(a, b), c); }

/** Zero in place of numbers so small that their squares would be subnormal, which some processors are very slow at. */
@inline
export function flush(x: v128): v128 {
  return v128.andnot(x, f32x4.lt(f32x4.abs(x), v128.load32_splat(CONSTANTS + 4)));
}
