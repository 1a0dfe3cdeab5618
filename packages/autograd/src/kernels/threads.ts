// Threads for the WebAssembly kernels. A call is cut into tasks, which are posted on a board in shared memory. Every
// thread, the caller's included, takes tasks until none is left. So a worker that is slow to start holds nothing up,
// and since no number depends on who computes it, the result is the same on any number of threads.
import { type Kernel, type Team, team } from "./backend.js";
import { MOST_ARGUMENTS } from "./call.js";
import { compiledKernels, instantiate } from "./workspace.js";

/** Another thread, which hands each request to `serveKernels`. */
export interface KernelWorker {
  /** Posts the message, and resolves when the thread has dealt with it. */
  request(message: unknown): Promise<unknown>;
}

/** Whether a value is a list of `KernelWorker`s. */
export function areWorkers(value: unknown): boolean {
  return Array.isArray(value) && value.every((worker) => typeof worker?.request === "function");
}

const MOST_THREADS = 64;
/** Waking a thread takes about as long as a small task, so a thread watches the board this long before it sleeps. */
const WATCH_MILLISECONDS = 0.5;
/** After this long without work, a worker returns from `serveKernels`. The next call invites it again. */
const IDLE_MILLISECONDS = 50;

// Places in `Board.state`. The counts that threads watch have a cache line each.
const UNCLAIMED = 0;
const UNFINISHED = 16;
const TASKS = 32;
const KERNEL = 33;
const FAILED = 34;

interface Board {
  state: Int32Array;
  /** A row for each task. */
  args: Float64Array;
}

/** What a worker is sent. */
interface Invitation extends Board {
  /** Tells an invitation from other messages, and one thread from another. */
  kernelsOfThread: number;
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
  /** Holds 1 until the worker leaves. */
  seat: Int32Array;
}

const THIS_THREAD = Math.random();
const boards = new WeakMap<WebAssembly.Memory, Board & { seats: WeakMap<KernelWorker, Int32Array> }>();
const failures = new WeakMap<KernelWorker, unknown>();

/**
 * Runs a function whose kernels divide their work between this thread and the `workers`. No number changes. If the
 * function is async, all that runs until it settles uses them.
 */
export function withThreads<Result>(workers: readonly KernelWorker[], compute: () => Result): Result {
  if (!areWorkers(workers)) {
    throw new Error("withThreads takes a list of workers, each an object with a method request(message)");
  }
  for (const worker of workers) if (failures.has(worker)) throw failures.get(worker);
  // A page can share memory only if it is cross-origin isolated.
  if (workers.length === 0 || typeof SharedArrayBuffer !== "function") return team.during(null, compute);
  const some = workers.slice(0, MOST_THREADS - 1);
  const run: Team["run"] = (workspace, kernel, tasks) => {
    runTasks(gather(some, workspace.memory), Object.values(workspace.kernels), kernel, tasks);
  };
  return team.during({ size: some.length + 1, run }, compute);
}

/** In a worker, takes tasks for as long as they come. It returns false if the message is not from `withThreads`. */
export function serveKernels(message: unknown): boolean {
  const invitation = message as Invitation;
  if (typeof invitation?.kernelsOfThread !== "number") return false;
  if (invitation.kernelsOfThread === THIS_THREAD) return true; // waiting here would only hold up the caller
  const kernels = Object.values(instantiate(invitation.module, invitation.memory));
  while (waitWhile(invitation.state, UNCLAIMED, 0, IDLE_MILLISECONDS)) takeTasks(invitation, kernels);
  Atomics.store(invitation.seat, 0, 0);
  return true;
}

function runTasks(board: Board, kernels: Kernel[], kernel: Kernel, tasks: readonly number[][]): void {
  const { state, args } = board;
  for (const [task, own] of tasks.entries()) args.set(own, task * MOST_ARGUMENTS);
  state[TASKS] = tasks.length;
  state[KERNEL] = kernels.indexOf(kernel);
  Atomics.store(state, UNFINISHED, tasks.length);
  // The caller always takes the first task, so that it finds in its own cache what its last first task left there.
  Atomics.store(state, UNCLAIMED, tasks.length - 1);
  Atomics.notify(state, UNCLAIMED, tasks.length - 1);
  runTask(board, kernels, 0);
  takeTasks(board, kernels);
  for (let left = Atomics.load(state, UNFINISHED); left > 0; left = Atomics.load(state, UNFINISHED)) {
    waitWhile(state, UNFINISHED, left, IDLE_MILLISECONDS);
  }
  if (Atomics.exchange(state, FAILED, 0)) throw new Error("a kernel failed while it ran on several threads");
}

/** The board for this memory. Each worker that is not watching it is invited to. */
function gather(workers: readonly KernelWorker[], memory: WebAssembly.Memory): Board {
  const board = boards.get(memory) ?? {
    state: new Int32Array(new SharedArrayBuffer(4 * (FAILED + 1))),
    args: new Float64Array(new SharedArrayBuffer(8 * MOST_THREADS * MOST_ARGUMENTS)),
    seats: new WeakMap(),
  };
  boards.set(memory, board);
  const { state, args, seats } = board;
  for (const worker of workers) {
    if (failures.has(worker)) throw failures.get(worker);
    const seat = seats.get(worker) ?? new Int32Array(new SharedArrayBuffer(4));
    if (Atomics.exchange(seat, 0, 1) === 1) continue;
    seats.set(worker, seat);
    const module = compiledKernels(true) as WebAssembly.Module;
    void invite(worker, { kernelsOfThread: THIS_THREAD, module, memory, state, args, seat });
  }
  return board;
}

async function invite(worker: KernelWorker, invitation: Invitation): Promise<void> {
  try {
    await worker.request(invitation);
  } catch (error) {
    failures.set(worker, error);
  }
}

function takeTasks(board: Board, kernels: Kernel[]): void {
  const { state } = board;
  for (let left = Atomics.load(state, UNCLAIMED); left > 0; left = Atomics.load(state, UNCLAIMED)) {
    const isFirst = Atomics.compareExchange(state, UNCLAIMED, left, left - 1) === left;
    if (isFirst) runTask(board, kernels, state[TASKS] - left);
  }
}

function runTask({ state, args }: Board, kernels: Kernel[], task: number): void {
  const kernel = kernels[state[KERNEL]];
  const first = task * MOST_ARGUMENTS;
  try {
    kernel(...args.subarray(first, first + kernel.length));
  } catch {
    Atomics.store(state, FAILED, 1);
  }
  if (Atomics.sub(state, UNFINISHED, 1) === 1) Atomics.notify(state, UNFINISHED);
}

/** Waits for a count to change, and says whether it did so in time. */
function waitWhile(state: Int32Array, place: number, value: number, milliseconds: number): boolean {
  for (const until = performance.now() + WATCH_MILLISECONDS; performance.now() < until; ) {
    for (let i = 0; i < 100; i++) if (Atomics.load(state, place) !== value) return true;
  }
  // A page's own thread may not sleep.
  return typeof document === "undefined" && Atomics.wait(state, place, value, milliseconds) !== "timed-out";
}
