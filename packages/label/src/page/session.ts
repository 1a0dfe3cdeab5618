// What all the views share: the server's state, the open record, and the messages to the person.
import { computed, type Signal, signal } from "@preact/signals";
import type { State } from "../protocol.js";
import { call } from "./api.js";
import type { Draft } from "./draft.js";

export type View = "label" | "history" | "review" | "progress" | "types";

export const view = signal<View>("label");
export const state = signal<State | undefined>(undefined);
export const types = computed(() => state.value?.types ?? []);
export const isReachable = signal(true);

/** The next record of the pool. It is `null` when the pool is used up, and undefined until the server has said. */
export const queued = signal<Draft | null | undefined>(undefined);
/** An earlier answer that is open to be changed. It covers the view that it was opened from. */
export const reopened = signal<Draft | undefined>(undefined);
/** The record on screen. */
export const draft = computed(() => reopened.value ?? (view.value === "label" ? queued.value : undefined));

/** Why the latest action failed. */
export const failure = signal("");
/** What the latest action did. */
export const notice = signal("");
/** Whether an answer, an undo or a change of types is on its way to the disk. */
export const isSaving = signal(false);

/** Asks for the server's state, which changes by itself as training ends. */
export async function refreshState(): Promise<void> {
  const before = state.value;
  const fresh = await call("state", {}).catch(() => undefined);
  isReachable.value = fresh !== undefined;
  // A reply to an answer may have overtaken this one.
  if (fresh && state.value === before) state.value = fresh;
}

/** Runs an action, and if it fails, shows `failureText` and then the cause. */
export async function attempt(failureText: string, action: () => Promise<void>): Promise<void> {
  try {
    await action();
  } catch (error) {
    failure.value = `${failureText} ${(error as Error).message}`;
  }
}

/** Attempts an action unless it is already running, which `isRunning` shows. The last failure is cleared first. */
export async function attemptOnce(
  isRunning: Signal<boolean>,
  failureText: string,
  action: () => Promise<void>,
): Promise<void> {
  if (isRunning.value) return;
  isRunning.value = true;
  failure.value = "";
  await attempt(failureText, action);
  isRunning.value = false;
}

/** Attempts an action that writes. Only one runs at a time, so a second key press cannot answer an unseen record. */
export function save(failureText: string, action: () => Promise<void>): Promise<void> {
  return attemptOnce(isSaving, failureText, () => {
    notice.value = "";
    return action();
  });
}

export function show(name: View): void {
  reopened.value = undefined;
  view.value = name;
}

/** Gives the keyboard back to the record or, if there is none, to the view. */
export function focusView(): void {
  (document.getElementById("record") ?? document.querySelector("h1"))?.focus({ preventScroll: true });
}
