// Calls a WebAssembly kernel on ordinary arrays. An array that lies outside the workspace is copied in, and back out.
import { helpers } from "./backend.js";
import { runOnThreads } from "./threads.js";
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

/** An array is passed as its address, and `undefined` as 0. */
type Single = number | boolean | undefined | NumberArray | Output | Scratch;

/** A list has an entry for each task. So has `Scratch`, even when it is given once. */
export type Argument = Single | readonly Single[];

/** About how many sums make a task worth handing to another thread. */
const LEAST_WORK = 50_000;

/** How many tasks to cut a call into. `work` counts sums of two arrays' numbers, or their like. */
export function tasksFor(work: number): number {
  return Math.max(1, Math.min(helpers.value.length + 1, Math.floor(work / LEAST_WORK)));
}

/** Runs all the tasks of a kernel. It returns false, having done nothing, if the arrays are too large for WebAssembly. */
export function callKernel(name: string, tasks: number, args: readonly Argument[]): boolean {
  const workspace = workspaceWithRoom(roomFor(args, tasks));
  if (!workspace) return false;
  const call = new Call(workspace, tasks);
  for (const arg of args) call.pass(arg);
  const kernel = workspace.kernels[name];
  if (tasks > 1 && helpers.value.length > 0) runOnThreads(workspace, kernel, call.tasks);
  else for (const own of call.tasks) kernel(...own);
  for (const { array, address } of call.copiedOutputs) workspace.copyOut(array, address);
  return true;
}

function roomFor(args: readonly Argument[], tasks: number): number {
  let bytes = 0;
  for (const arg of args) {
    if (typeof arg !== "object") continue;
    if (ArrayBuffer.isView(arg)) bytes += padded(arg.byteLength);
    else if (arg instanceof Output) bytes += padded(arg.array.byteLength);
    else bytes += arg instanceof Scratch ? tasks * padded(arg.bytes) : roomFor(arg, 1);
  }
  return bytes;
}

/** Turns arguments into the numbers that each task is called with. */
class Call {
  readonly tasks: number[][] = [];
  readonly copiedOutputs: { array: NumberArray; address: number }[] = [];
  private free: number;

  constructor(
    private readonly workspace: Workspace,
    count: number,
  ) {
    this.free = workspace.arenaEnd;
    for (let task = 0; task < count; task++) this.tasks.push([task, count]);
  }

  pass(arg: Argument): void {
    const { tasks } = this;
    if (Array.isArray(arg)) for (let i = 0; i < tasks.length; i++) tasks[i].push(this.numberFor(arg[i]));
    else if (arg instanceof Scratch) for (const own of tasks) own.push(this.numberFor(arg));
    else {
      const number = this.numberFor(arg as Single);
      for (const own of tasks) own.push(number);
    }
  }

  private numberFor(arg: Single): number {
    if (typeof arg !== "object") return Number(arg ?? 0);
    if (arg instanceof Scratch) return this.take(arg.bytes);
    const array = arg instanceof Output ? arg.array : arg;
    if (this.workspace.holds(array)) return array.byteOffset;
    const address = this.take(array.byteLength);
    if (arg instanceof Output) this.copiedOutputs.push({ array, address });
    if (!(arg instanceof Output) || arg.isUpdated) this.workspace.copyIn(array, address);
    return address;
  }

  private take(bytes: number): number {
    this.free += padded(bytes);
    return this.free - padded(bytes);
  }
}
