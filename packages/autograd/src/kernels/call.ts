// Calls a WebAssembly kernel on ordinary arrays. An array that lies outside the workspace is copied in, and back out.
import { helpers } from "./backend.js";
import { MOST_ARGUMENTS, runOnThreads } from "./threads.js";
import { type NumberArray, padded, type Workspace, workspaceWithRoom } from "./workspace.js";

/** An array that the kernel writes: all of it, unless it `isUpdated` in place. */
export class Output {
  constructor(
    readonly array: NumberArray,
    readonly isUpdated: boolean = false,
  ) {}
}

/** Working memory of one task. */
export class Scratch {
  constructor(readonly bytes: number) {}
}

/** A few whole numbers, passed as an array of 32-bit integers. */
export class Integers {
  constructor(readonly values: readonly number[]) {}
}

/** An array is passed as its address, and `undefined` as 0. */
type Single = number | boolean | undefined | NumberArray | Output | Scratch | Integers;

/** A list has an entry for each task. So has `Scratch`, even when it is given once. */
export type Argument = Single | readonly Single[];

/** About how many sums make a task worth handing to another thread. */
const LEAST_WORK = 50_000;

/** How many tasks to cut a call into. `work` counts sums of two arrays' numbers, or their like. */
export function tasksFor(work: number): number {
  return Math.max(1, Math.min(helpers.value.length + 1, Math.floor(work / LEAST_WORK)));
}

// A small op spends most of its time in this file, so one call's state is kept here, and not made afresh.
/** For each task, the numbers that it is called with. A kernel ignores those past its last parameter. */
const numbers: number[][] = [];
let free = 0;
let copiedOutputs: { array: NumberArray; address: number }[] | undefined;

/** Runs all the tasks of a kernel. It returns false, having done nothing, if the arrays are too large for WebAssembly. */
export function callKernel(name: string, tasks: number, args: readonly Argument[]): boolean {
  const workspace = workspaceWithRoom(roomFor(args, tasks));
  if (!workspace) return false;
  free = workspace.arenaEnd;
  // Starting from nulls keeps V8 from storing the numbers as doubles, which it would have to box at every call.
  while (numbers.length < tasks) numbers.push([numbers.length, ...new Array(MOST_ARGUMENTS - 1).fill(null)]);
  for (let task = 0; task < tasks; task++) numbers[task][1] = tasks;
  for (let i = 0; i < args.length; i++) {
    const arg = args[i];
    const isList = Array.isArray(arg);
    for (let task = 0; task < tasks; task++) {
      const isOwn = task === 0 || isList || arg instanceof Scratch;
      numbers[task][i + 2] = isOwn ? place(workspace, isList ? arg[task] : arg) : numbers[0][i + 2];
    }
  }
  const kernel = workspace.kernels[name];
  if (tasks > 1 && helpers.value.length > 0) runOnThreads(workspace, kernel, numbers.slice(0, tasks));
  else for (let task = 0; task < tasks; task++) kernel(...numbers[task]);
  copyOutputsBack(workspace);
  return true;
}

function roomFor(args: readonly Argument[], tasks: number): number {
  let bytes = 0;
  for (let i = 0; i < args.length; i++) {
    const arg = args[i];
    if (typeof arg !== "object") continue;
    if (ArrayBuffer.isView(arg)) bytes += padded(arg.byteLength);
    else if (arg instanceof Output) bytes += padded(arg.array.byteLength);
    else if (arg instanceof Integers) bytes += padded(4 * arg.values.length);
    else bytes += arg instanceof Scratch ? tasks * padded(arg.bytes) : roomFor(arg, 1);
  }
  return bytes;
}

/** The number that a kernel gets for an argument. */
function place(workspace: Workspace, arg: Single): number {
  if (typeof arg === "number") return arg;
  if (typeof arg !== "object") return arg ? 1 : 0;
  if (arg instanceof Scratch) return take(arg.bytes);
  if (arg instanceof Integers) return workspace.writeIntegers(arg.values, take(4 * arg.values.length));
  const array = arg instanceof Output ? arg.array : arg;
  if (workspace.holds(array)) return array.byteOffset;
  const address = take(array.byteLength);
  if (!(arg instanceof Output) || arg.isUpdated) workspace.copyIn(array, address);
  if (arg instanceof Output) {
    copiedOutputs ??= [];
    copiedOutputs.push({ array, address });
  }
  return address;
}

function take(bytes: number): number {
  free += padded(bytes);
  return free - padded(bytes);
}

function copyOutputsBack(workspace: Workspace): void {
  if (copiedOutputs) for (const { array, address } of copiedOutputs) workspace.copyOut(array, address);
  copiedOutputs = undefined;
}
