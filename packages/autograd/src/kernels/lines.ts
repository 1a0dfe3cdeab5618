// What each kernel that works along an axis does to one line of numbers.
import type { FloatArray } from "../data.js";
import type { Block } from "../shape.js";

/** The numbers of `x` from `first` up to `end`, every `stride`. */
export interface Line {
  x: FloatArray;
  first: number;
  end: number;
  stride: number;
}

/** Visits the lines along the middle axis of a block, in row-major order. */
export function forEachLine(
  x: FloatArray,
  [outer, length, inner]: Block,
  visit: (line: Line, index: number) => void,
): void {
  for (let i = 0; i < outer; i++) {
    for (let j = 0; j < inner; j++) {
      const first = i * length * inner + j;
      visit({ x, first, end: first + length * inner, stride: inner }, i * inner + j);
    }
  }
}

export function sum({ x, first, end, stride }: Line): number {
  let total = 0;
  for (let i = first; i < end; i += stride) total += x[i];
  return total;
}

/** Where in `x` the largest number is: at a tie the first, and as in PyTorch the first NaN before all. */
function winnerOf({ x, first, end, stride }: Line): number {
  let winner = first;
  for (let i = first, top = x[first]; i < end; i += stride) {
    if (x[i] <= top) continue;
    if (Number.isNaN(x[i])) return i;
    winner = i;
    top = x[i];
  }
  return winner;
}

/** Σ exp(x) = total · exp(shift). The shift is the largest number, so that nothing overflows. */
function sumOfExps(line: Line): { shift: number; total: number } {
  const { x, first, end, stride } = line;
  const top = first < end ? x[winnerOf(line)] : 0;
  const shift = top === -Infinity ? 0 : top;
  let total = 0;
  for (let i = first; i < end; i += stride) total += Math.exp(x[i] - shift);
  return { shift, total };
}

export const REDUCTIONS = {
  sum,
  max: (line) => line.x[winnerOf(line)],
  argmax: (line) => (winnerOf(line) - line.first) / line.stride,
  logsumexp(line) {
    const { shift, total } = sumOfExps(line);
    return shift === Infinity ? shift : shift + Math.log(total);
  },
} satisfies Record<string, (line: Line) => number>;

/** Each writes to the same places of `result`, which starts as zeros. */
export const REWRITES = {
  softmax(line, result) {
    const { x, first, end, stride } = line;
    const { shift, total } = sumOfExps(line);
    if (total !== 0) for (let i = first; i < end; i += stride) result[i] = Math.exp(x[i] - shift) / total;
  },
  /** 1 at the largest number. */
  winner(line, result) {
    result[winnerOf(line)] = 1;
  },
  cumsum({ x, first, end, stride }, result) {
    for (let i = first, total = 0; i < end; i += stride) {
      total += x[i];
      result[i] = total;
    }
  },
  cumsumFromEnd({ x, first, end, stride }, result) {
    for (let i = end - stride, total = 0; i >= first; i -= stride) {
      total += x[i];
      result[i] = total;
    }
  },
} satisfies Record<string, (line: Line, result: FloatArray) => void>;

export type ReductionName = keyof typeof REDUCTIONS;
export type RewriteName = keyof typeof REWRITES;
