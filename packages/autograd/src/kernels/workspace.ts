// The memory that the WebAssembly kernels can reach:
//
//   | constants | the arena's tensors → | copies for one call → ...free... ← pinned weights |
//
// It never grows, since that would take it from under its arrays. When it is too small, a larger one takes its place,
// and the old one lasts for as long as any tensor lies in it.
import inflate from "tiny-inflate";
import { type Kernel, team } from "./backend.js";
import { BINARY, BINARY_BYTES, SHARED_FLAG_AT } from "./binary.generated.js";

/** The kernels' own constants lie below this. */
export const FIRST_BYTE = 4096;
const PAGE_BYTES = 65_536;
/** The system supplies only the pages that are used. */
const LEAST_BYTES = 32 * 2 ** 20;
/** Addresses are signed 32-bit integers. */
const MOST_BYTES = 2 ** 31 - PAGE_BYTES;
/** V8 keeps a float32 array of up to this length inside its object. It is quick to make, and slow to ask for its buffer. */
export const SMALL_LENGTH = 16;

export type NumberArray = Float32Array | Float64Array | Int32Array;

/** The room that an array takes: whole cache lines, so that two threads never write to the same one. */
export function padded(bytes: number): number {
  return 64 * Math.ceil(bytes / 64);
}

const modules: (WebAssembly.Module | null)[] = [];

/** The kernels that the build compiles from assembly/, or null where they cannot run. */
export function compiledKernels(isShared: boolean = false): WebAssembly.Module | null {
  const slot = Number(isShared);
  if (modules[slot] !== undefined) return modules[slot];
  try {
    const bytes = inflate(
      Uint8Array.from(atob(BINARY), (byte) => byte.charCodeAt(0)),
      new Uint8Array(BINARY_BYTES),
    );
    if (isShared) bytes[SHARED_FLAG_AT] |= 2;
    modules[slot] = new WebAssembly.Module(bytes);
  } catch {
    // There is no SIMD, no WebAssembly at all, or a page's security policy forbids it.
    modules[slot] = null;
  }
  return modules[slot];
}

export function instantiate(module: WebAssembly.Module, memory: WebAssembly.Memory): Record<string, Kernel> {
  return new WebAssembly.Instance(module, { env: { memory } }).exports as Record<string, Kernel>;
}

export class Workspace {
  readonly memory: WebAssembly.Memory;
  readonly buffer: ArrayBuffer;
  readonly kernels: Record<string, Kernel>;
  arenaEnd = FIRST_BYTE;
  /** A vector load may run a little past the last array's end. */
  pinsStart: number;
  private readonly singles: Float32Array;
  private readonly doubles: Float64Array;
  private readonly integers: Int32Array;

  constructor(
    bytes: number,
    readonly isShared: boolean,
  ) {
    const pages = Math.ceil(bytes / PAGE_BYTES);
    try {
      this.memory = new WebAssembly.Memory({ initial: pages, maximum: pages, shared: isShared });
    } catch (cause) {
      throw new Error(
        "there is no room for the kernels' WebAssembly memory, for which Node reserves 10 GB of addresses. " +
          "Under a limit such as ulimit -v, set NODE_OPTIONS=--disable-wasm-trap-handler (Node 20.15 or later), or raise the limit",
        { cause },
      );
    }
    this.buffer = this.memory.buffer;
    this.kernels = instantiate(compiledKernels(isShared) as WebAssembly.Module, this.memory);
    this.pinsStart = this.buffer.byteLength - 64;
    this.singles = new Float32Array(this.buffer);
    this.doubles = new Float64Array(this.buffer);
    this.integers = new Int32Array(this.buffer);
    owners.set(this.buffer, this);
  }

  holds(array: NumberArray): boolean {
    return array.length > SMALL_LENGTH && array.buffer === this.buffer;
  }

  copyIn(array: NumberArray, address: number): void {
    this.viewLike(array).set(array, address / array.BYTES_PER_ELEMENT);
  }

  writeIntegers(values: readonly number[], address: number): void {
    for (let i = 0; i < values.length; i++) this.integers[address / 4 + i] = values[i];
  }

  copyOut(array: NumberArray, address: number): void {
    const first = address / array.BYTES_PER_ELEMENT;
    const view = this.viewLike(array);
    if (array.length > 2 * SMALL_LENGTH) array.set(view.subarray(first, first + array.length));
    else for (let i = 0; i < array.length; i++) array[i] = view[first + i];
  }

  /** The whole memory, as numbers of the same kind as the array's. */
  viewLike(array: NumberArray): NumberArray {
    if (array instanceof Float32Array) return this.singles;
    return array instanceof Float64Array ? this.doubles : this.integers;
  }
}

/** How much is pinned and still in use. Pins are never freed one by one: a new workspace leaves the dead ones behind. */
export const pinned = { bytes: 0 };

// The workspace is held weakly, so that a large job's memory is given back. It stays while an array lies in it.
const owners = new WeakMap<ArrayBuffer, Workspace>();
let latest: WeakRef<Workspace> | undefined;
/** Reading a WeakRef is slow, so its answer is kept until the running script ends. */
let inUse: Workspace | undefined;

export function currentWorkspace(): Workspace | undefined {
  if (inUse) return inUse;
  queueMicrotask(() => {
    inUse = undefined;
  });
  inUse = latest?.deref();
  return inUse;
}

/** The workspace, with this many bytes free between the arena and the pins. Null if none can be so large. */
export function workspaceWithRoom(bytes: number): Workspace | null {
  const old = currentWorkspace();
  const mustShare = team.value !== null;
  if (old && old.arenaEnd + bytes <= old.pinsStart && (old.isShared || !mustShare)) return old;
  if (FIRST_BYTE + bytes + 64 > MOST_BYTES) return null;
  const wanted = 2 * ((old?.arenaEnd ?? FIRST_BYTE) + pinned.bytes + bytes);
  inUse = new Workspace(Math.min(Math.max(wanted, LEAST_BYTES), MOST_BYTES), mustShare);
  latest = new WeakRef(inUse);
  return inUse;
}
