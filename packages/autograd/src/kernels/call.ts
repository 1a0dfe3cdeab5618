// Calls a WebAssembly kernel on ordinary arrays. An array that lies outside the workspace is copied in, and back out.
import { team } from "./backend.js";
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

export const MOST_ARGUMENTS = 22;

/** About how many sums make a task worth handing to another thread. */
const LEAST_WORK = 120_000;

/** How many tasks to cut a call into. `work` counts sums of two arrays' numbers, or their like. */
export function tasksFor(work: number): number {
  return Math.max(1, Math.min(team.value?.size ?? 1, Math.floor(work / LEAST_WORK)));
}

// A small op spends most of its time in this file, so one call's state is kept here, and not made afresh.
/** For each task, the numbers that it is called with. A kernel ignores those past its last parameter. */
const numbers: number[][] = [];
let free = 0;
let copiedOutputs: { array: NumberArray; address: number }[] | undefined;

/** Runs all the tasks of a kernel. It returns false, having done nothing, if the arrays are too large for WebAssembly. */
export function callKernel(name: string, tasks: number, args: readonly Argument[]): boolean {
  let workspace = workspaceWithRoom(0);
  while (workspace && !placeAll(workspace, tasks, args)) workspace = workspaceWithRoom(free - workspace.arenaEnd);
  if (!workspace) return false;
  const kernel = workspace.kernels[name];
  if (tasks > 1 && team.value) team.value.run(workspace, kernel, numbers.slice(0, tasks));
  else for (let task = 0; task < tasks; task++) kernel(...numbers[task]);
  if (copiedOutputs) for (const { array, address } of copiedOutputs) workspace.copyOut(array, address);
  copiedOutputs = undefined;
  return true;
}

/** Turns the arguments into numbers. It returns false if there was no room for all that had to be copied in. */
function placeAll(workspace: Workspace, tasks: number, args: readonly Argument[]): boolean {
  free = workspace.arenaEnd;
  copiedOutputs = undefined;
  // Starting from nulls keeps V8 from storing the numbers as doubles, which it would have to box at every call.
  while (numbers.length < tasks) numbers.push([numbers.length, ...new Array(MOST_ARGUMENTS - 1).fill(null)]);
  for (let task = 0; task < tasks; task++) numbers[task][1] = tasks;
  for (let i = 0; i < args.length; i++) {
    const arg = args[i];
    const isList = Array.isArray(arg);
    numbers[0][i + 2] = typeof arg === "number" ? arg : place(workspace, isList ? arg[0] : arg);
    for (let task = 1; task < tasks; task++) {
      const isOwn = isList || arg instanceof Scratch;
      numbers[task][i + 2] = isOwn ? place(workspace, isList ? arg[task] : arg) : numbers[0][i + 2];
    }
  }
  return free <= workspace.pinsStart;
}

/** The number that a kernel gets for an argument. */
function place(workspace: Workspace, arg: Single): number {
  if (typeof arg !== "object") return Number(arg ?? 0);
  const address = free;
  if (arg instanceof Scratch) free += padded(arg.bytes);
  else if (arg instanceof Integers) {
    free += padded(4 * arg.values.length);
    if (free <= workspace.pinsStart) workspace.writeIntegers(arg.values, address);
  } else {
    const isOutput = arg instanceof Output;
    const array = isOutput ? arg.array : arg;
    if (workspace.holds(array)) return array.byteOffset;
    free += padded(array.byteLength);
    if (free <= workspace.pinsStart && (!isOutput || arg.isUpdated)) workspace.copyIn(array, address);
    if (isOutput) copiedOutputs = [...(copiedOutputs ?? []), { array, address }];
  }
  return address;
}
