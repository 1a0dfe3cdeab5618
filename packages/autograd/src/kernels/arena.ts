// Memory that a hot loop uses again at every turn. Tensors are ordinarily garbage-collected, but a training step makes
// megabytes of them, and each must be fetched from the system and copied to and from the kernels. An arena's tensors
// lie in the kernels' own memory, and all end together.
import { refuseAsync } from "../checks.js";
import { Setting } from "../setting.js";
import { currentBackend } from "./backend.js";
import {
  compiledKernels,
  currentWorkspace,
  FIRST_BYTE,
  padded,
  SMALL_LENGTH,
  type Workspace,
  workspaceWithRoom,
} from "./workspace.js";

/** Past this, an arena's new tensors get ordinary memory. They still end with it. */
const MOST_ARENA_BYTES = 512 * 2 ** 20;
const MOST_TEMPORARY_BYTES = 64 * 2 ** 20;

export interface Arena {
  hasEnded: boolean;
  /** Whether `withTemporaries` began it, and not the user. */
  isTemporary: boolean;
}

const current = new Setting<Arena | null>(null);

/** The arena that new tensors belong to. */
export function currentArena(): Arena | null {
  return current.value;
}

/**
 * Runs a synchronous function whose new tensors, gradients included, end when it returns. Their memory is then used
 * again, and using one of them is an error. Return plain numbers, or make what should last in `withoutArena`.
 */
export function withArena<Result>(compute: () => Result): Result {
  return within({ hasEnded: false, isTemporary: false }, compute);
}

/** Runs `compute` in an arena, if there is none yet. `keep` then copies out whatever should last. */
export function withTemporaries<Result>(compute: () => Result, keep: (result: Result) => void): void {
  const thenKeep = (result: Result): void => withoutArena(() => keep(result));
  if (current.value) keep(compute());
  else within({ hasEnded: false, isTemporary: true }, () => thenKeep(compute()));
}

function within<Result>(arena: Arena, compute: () => Result): Result {
  const first = currentWorkspace();
  const start = first?.arenaEnd ?? FIRST_BYTE;
  try {
    return current.during(arena, () => refuseAsync("withArena", compute()));
  } finally {
    arena.hasEnded = true;
    const last = currentWorkspace();
    if (last) last.arenaEnd = last === first ? start : FIRST_BYTE;
  }
}

/** Runs a synchronous function whose new tensors are ordinary ones, even inside `withArena`. */
export function withoutArena<Result>(compute: () => Result): Result {
  return current.during(null, () => refuseAsync("withoutArena", compute()));
}

/** The workspace, with this many bytes free. Null outside an arena, or if the WebAssembly kernels are not in use. */
export function roomInArena(bytes: number): Workspace | null {
  return current.value && currentBackend() === "simd" && compiledKernels() ? workspaceWithRoom(bytes) : null;
}

type ArrayKind<Kind> = { BYTES_PER_ELEMENT: number; new (buffer: ArrayBuffer, at: number, size: number): Kind };

/** An array in the current arena, which holds whatever was there before. Null if it should be an ordinary array. */
export function takeFromArena<Kind>(Kind: ArrayKind<Kind>, size: number): Kind | null {
  const bytes = padded(size * Kind.BYTES_PER_ELEMENT);
  const arena = current.value;
  if (!arena || size <= SMALL_LENGTH) return null;
  const limit = arena.isTemporary ? MOST_TEMPORARY_BYTES : MOST_ARENA_BYTES;
  if ((currentWorkspace()?.arenaEnd ?? 0) + bytes > limit) return null;
  const workspace = roomInArena(bytes);
  if (!workspace) return null;
  workspace.arenaEnd += bytes;
  return new Kind(workspace.buffer, workspace.arenaEnd - bytes, size);
}
