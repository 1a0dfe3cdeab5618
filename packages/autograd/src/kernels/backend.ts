// The settings that say how kernels run: on which backend, whether products are rounded, and with which threads.
import { refuseAsync } from "../checks.js";
import { Setting } from "../setting.js";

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

const rounds = new Setting(false);

export function isRounding(): boolean {
  return rounds.value;
}

/**
 * Runs a synchronous function whose float32 matrix products may be made in 16-bit integers. They are then nearly twice
 * as quick, and good to about four digits.
 */
export function withRounding<Result>(compute: () => Result): Result {
  return rounds.during(true, () => refuseAsync("withRounding", compute()));
}

/** Threads that divide a kernel's work. */
export interface Team {
  /** How many there are, this one included. */
  size: number;
  /** Calls a kernel once with each list of arguments, and returns when every call has ended. */
  run(
    on: { memory: WebAssembly.Memory; kernels: Record<string, Kernel> },
    kernel: Kernel,
    tasks: readonly number[][],
  ): void;
}

/** An export of the WebAssembly module. */
export type Kernel = (...args: number[]) => void;

/** `withThreads` sets it. */
export const team = new Setting<Team | null>(null);
