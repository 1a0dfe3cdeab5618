// Weights outlive every arena, so each call of a kernel would copy them in. Pinned, they lie in the kernels' memory.
import { roomInArena } from "./arena.js";
import { type NumberArray, padded, pinned, SMALL_LENGTH, type Workspace } from "./workspace.js";

const MOST_PINNED_BYTES = 2 ** 30;

const livePins = /* @__PURE__ */ new FinalizationRegistry<number>((bytes) => {
  pinned.bytes -= bytes;
});

/** Inside an arena, moves long-lived numbers into the kernels' memory. */
export function pin(storages: readonly { data: NumberArray }[]): void {
  const here = roomInArena(0);
  if (!here) return;
  const large = storages.filter(({ data }) => data.length > SMALL_LENGTH);
  if (large.every(({ data }) => here.holds(data))) return;
  const bytes = large.reduce((total, { data }) => total + padded(data.byteLength), 0);
  const workspace = pinned.bytes + bytes <= MOST_PINNED_BYTES && roomInArena(bytes);
  if (!workspace) return;
  for (const storage of large) if (!workspace.holds(storage.data)) storage.data = pinnedCopy(workspace, storage.data);
}

function pinnedCopy(workspace: Workspace, array: NumberArray): NumberArray {
  const bytes = padded(array.byteLength);
  workspace.pinsStart -= bytes;
  workspace.copyIn(array, workspace.pinsStart);
  const first = workspace.pinsStart / array.BYTES_PER_ELEMENT;
  const copy = workspace.viewLike(array).subarray(first, first + array.length);
  pinned.bytes += bytes;
  livePins.register(copy, bytes);
  return copy;
}
