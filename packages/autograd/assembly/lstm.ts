// One LSTM step of one sequence, after its matrix products. Gates lie in blocks of `size`: i, f, g, o.
import { at, flush, one, put, storeLanes } from "./lanes";
import { squash } from "./squash";

@inline function putSome(array: usize, index: i32, lanes: v128, count: i32): void { storeLanes((array + index) << 2, lanes, count); }
@inline function times(a: v128, b: v128, c: v128): v128 { return f32x4.mul(f32x4.mul(a, b), c); }
@inline function sigmoidSlope(y: v128): v128 { return f32x4.mul(y, f32x4.sub(one(), y)); }
@inline function tanhSlope(y: v128): v128 { return f32x4.sub(one(), f32x4.mul(y, y)); }

export function copy(target: usize, source: usize, size: i32): void {
  const after = at(target, size);
  for (let j = 0; j < size; j += 4) put(target, j, at(source, j));
  put(target, size, after);
}

export function addTo(target: usize, source: usize, size: i32): void {
  const after = at(target, size);
  for (let j = 0; j < size; j += 4) put(target, j, f32x4.add(at(target, j), at(source, j)));
  put(target, size, after);
}

export function lstmStep(gates: usize, input: usize, cellBefore: usize, cell: usize, hidden: usize, size: i32): void {
  addTo(gates, input, 4 * size);
  const candidate = gates + 2 * size, output = gates + 3 * size;
  squash(gates, gates, 2 * size, false);
  squash(candidate, candidate, size, true);
  squash(output, output, size, false);
  const afterCell = at(cell, size);
  for (let j = 0; j < size; j += 4) {
    const kept = f32x4.mul(at(gates + size, j), at(cellBefore, j));
    put(cell, j, flush(f32x4.add(kept, f32x4.mul(at(gates, j), at(candidate, j)))));
  }
  put(cell, size, afterCell);
  squash(hidden, cell, size, true);
  const afterHidden = at(hidden, size);
  for (let j = 0; j < size; j += 4) put(hidden, j, f32x4.mul(at(output, j), at(hidden, j)));
  put(hidden, size, afterHidden);
}

export function lstmStepBackward(gates: usize, cellBefore: usize, cell: usize, dHidden: usize, dCell: usize, size: i32): void {
  squash(cell, cell, size, true);
  for (let j = 0; j < size; j += 4) {
    const count = size - j;
    const input = at(gates, j), forget = at(gates + size, j);
    const candidate = at(gates + 2 * size, j), output = at(gates + 3 * size, j);
    const squashed = at(cell, j), dh = at(dHidden, j);
    const dc = f32x4.add(at(dCell, j), times(dh, output, tanhSlope(squashed)));
    putSome(gates, j, flush(times(dc, candidate, sigmoidSlope(input))), count);
    putSome(gates + size, j, flush(times(dc, at(cellBefore, j), sigmoidSlope(forget))), count);
    putSome(gates + 2 * size, j, flush(times(dc, input, tanhSlope(candidate))), count);
    putSome(gates + 3 * size, j, flush(times(dh, squashed, sigmoidSlope(output))), count);
    putSome(dCell, j, flush(f32x4.mul(dc, forget)), count);
  }
}
