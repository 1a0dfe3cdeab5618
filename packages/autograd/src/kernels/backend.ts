// The settings that say how kernels run: on which backend, whether products are rounded, and with which threads.
import { refuseAsync } from "../checks.js";

/** A setting that holds while a function runs or, if the function is async, until its promise settles. */
class Setting<Value> {
  /** The calls of `during` that have not ended, the latest last. */
  private readonly choices: { value: Value }[];

  constructor(value: Value) {
    this.choices = [{ value }];
  }

  get value(): Value {
    return this.choices[this.choices.length - 1].value;
  }

  during<Result>(value: Value, compute: () => Result): Result {
    const choice = { value };
    const end = (): unknown => this.choices.splice(this.choices.indexOf(choice), 1);
    let result: Result | undefined;
    this.choices.push(choice);
    try {
      result = compute();
      return result instanceof Promise ? (result.finally(end) as Result) : result;
    } finally {
      if (!(result instanceof Promise)) end();
    }
  }
}

/**
 * Which version of an algorithm runs. All three give the same numbers, up to rounding.
 * - `"simd"`, the default: fused ops, and kernels in WebAssembly SIMD. Where SIMD is missing, it is `"typescript"`.
 * - `"typescript"`: fused ops, and kernels in TypeScript.
 * - `"plain"`: kernels in TypeScript and no fused ops, so every primitive is a node of the graph.
 */
export type Backend = "simd" | "typescript" | "plain";

const backend = new Setting<Backend>("simd");

export function currentBackend(): Backend {
  return backend.value;
}

/** Runs a function on another backend. If it is async, all that runs until it settles uses that backend. */
export function withBackend<Result>(name: Backend, compute: () => Result): Result {
  if (!["simd", "typescript", "plain"].includes(name)) {
    throw new Error(`withBackend: the backend must be "simd", "typescript" or "plain", not "${name}"`);
  }
  return backend.during(name, compute);
}

/** Whether an op that has a fused version should use it. */
export function usesFusedOps(): boolean {
  return backend.value !== "plain";
}

let rounds = false;

export function isRounding(): boolean {
  return rounds;
}

/**
 * Runs a synchronous function whose float32 matrix products may be made in 16-bit integers. They are then nearly twice
 * as quick, and good to about four digits.
 */
export function withRounding<Result>(compute: () => Result): Result {
  const before = rounds;
  rounds = true;
  try {
    return refuseAsync("withRounding", compute());
  } finally {
    rounds = before;
  }
}

/** Another thread, which hands each request to `serveKernels`. */
export interface KernelWorker {
  /** Posts the message, and resolves when the thread has dealt with it. */
  request(message: unknown): Promise<unknown>;
}

/** The threads that help this one. `withThreads` sets them. */
export const helpers = new Setting<readonly KernelWorker[]>([]);
