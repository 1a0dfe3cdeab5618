/// <reference path="./libraries.d.ts" />
import alea from "esm-seedrandom/esm/alea.mjs";
import { checkNumber, checkRange, describe, refuseAsync } from "./checks.js";
import { type TensorOptions, zeros } from "./create.js";
import type { Shape } from "./shape.js";
import type { Tensor } from "./tensor.js";

/** A stream of random numbers that is the same for the same seed, on every machine. */
export class Random {
  /** A number from 0 up to 1, with 32 random bits. */
  readonly next: () => number;

  constructor(seed: number | string) {
    if (seed === undefined || typeof seed === "object") {
      throw new Error(`a seed is a number or a string, as in new Random(1), not ${describe(seed)}`);
    }
    this.next = alea(String(seed));
  }

  /** A whole number from 0 up to `limit`. */
  int(limit: number): number {
    return Math.floor(this.next() * checkRange("int: the limit", limit));
  }

  /** Shuffles in place, and returns the array. */
  shuffle<Item>(items: Item[]): Item[] {
    for (let i = items.length - 1; i > 0; i--) {
      const j = this.int(i + 1);
      [items[i], items[j]] = [items[j], items[i]];
    }
    return items;
  }

  /** A tensor of numbers spread evenly from −`bound` to `bound`. */
  uniform(shape: Shape, bound: number = 1, options?: TensorOptions): Tensor {
    checkNumber("uniform: the bound", bound);
    return filled(zeros(shape, options), () => bound * (2 * this.next() - 1));
  }

  /** A tensor of normally distributed numbers, with mean 0 and this standard deviation. */
  normal(shape: Shape, deviation: number = 1, options?: TensorOptions): Tensor {
    checkRange("normal: the deviation", deviation);
    const boxMuller = (): number => Math.sqrt(-2 * Math.log(1 - this.next())) * Math.cos(2 * Math.PI * this.next());
    return filled(zeros(shape, options), () => deviation * boxMuller());
  }
}

function filled(result: Tensor, draw: () => number): Tensor {
  const { data } = result;
  for (let i = 0; i < data.length; i++) data[i] = draw();
  return result;
}

let shared = new Random(0);

/** The stream for whatever is not given one of its own. */
export function defaultRandom(): Random {
  return shared;
}

/** Restarts the stream that layers, dropout and sampling use when they are not given a `random`. It starts at 0. */
export function manualSeed(seed: number | string): void {
  shared = new Random(seed);
}

/** Runs a synchronous function in which whatever is not given a `random` draws from this one. */
export function withRandom<Result>(random: Random, compute: () => Result): Result {
  if (!(random instanceof Random)) throw new Error(`withRandom takes a Random first, not ${describe(random)}`);
  const before = shared;
  shared = random;
  try {
    return refuseAsync("withRandom", compute());
  } finally {
    shared = before;
  }
}
