// The keyboard: which key does what, and buttons that show their key.
import { button } from "@backtag/explorer/ui/controls";
import type { ButtonHTMLAttributes, VNode } from "preact";
import { answerDraft, markSelection, removeSelected, undo } from "./actions.js";
import { clearSelection, jump, selection, step, stepEntity, toggleCharacters } from "./selection.js";
import { draft, focusView, reopened, show, types, type View } from "./session.js";

export const VIEWS: { name: View; title: string; key: string }[] = [
  { name: "label", title: "Label", key: "b" },
  { name: "history", title: "History", key: "h" },
  { name: "review", title: "Review", key: "r" },
  { name: "progress", title: "Model", key: "m" },
  { name: "types", title: "Types", key: "y" },
];

/** One key for each type, in order: the digits, the letters that no command has, and the capitals. None looks like a digit. */
export const TYPE_KEYS = "1234567890adefgijknopqvwzABCDEFGHJKLMNPQRSTUVWXYZ";

/** A key as it is drawn on a control. A screen reader gets the key from the control's `aria-keyshortcuts`. */
export function keyCap(key: string): VNode {
  return (
    <span aria-hidden="true">
      <kbd>{key}</kbd>
    </span>
  );
}

/** A button that shows its key. */
export function keyButton(label: VNode | string, key: string, act: () => void, more?: ButtonHTMLAttributes): VNode {
  const content = (
    <>
      {label} {key && keyCap(key)}
    </>
  );
  const onClick = (): void => {
    act();
    focusView();
  };
  return button(content, onClick, { "aria-keyshortcuts": key.replace(/^[A-Z]$/, "Shift+$&") || undefined, ...more });
}

/** The key's name. A keyboard of another script gives the Latin letter that is at the same place. */
function keyOf({ key, code, shiftKey }: KeyboardEvent): string {
  const letter = /^[^ -~]$/.test(key) ? /^(?:Key|Digit)(.)$/.exec(code)?.[1] : /^[a-z]$/i.exec(key)?.[0];
  if (!letter) return key;
  return shiftKey ? letter.toUpperCase() : letter.toLowerCase();
}

function cancel(): void {
  if (selection.value) clearSelection();
  else reopened.value = undefined;
}

function recordAction(key: string, isShifted: boolean): (() => void) | undefined {
  const isRightToLeft = document.getElementById("record")?.matches(":dir(rtl)") ?? false;
  const actions: Record<string, () => void> = {
    ArrowRight: () => step(!isRightToLeft, isShifted),
    ArrowLeft: () => step(isRightToLeft, isShifted),
    ArrowDown: () => stepEntity(true),
    ArrowUp: () => stepEntity(false),
    Home: () => jump(false, isShifted),
    End: () => jump(true, isShifted),
    Enter: () => answerDraft("accept"),
    Escape: cancel,
    Backspace: removeSelected,
    Delete: removeSelected,
    x: removeSelected,
    s: () => answerDraft("skip"),
    c: toggleCharacters,
    t: () => document.getElementById("type-name")?.focus(),
  };
  const type = key.length === 1 ? types.value[TYPE_KEYS.indexOf(key)] : undefined;
  return type ? () => markSelection(type.name) : actions[key];
}

function actionOf(event: KeyboardEvent): (() => void) | undefined {
  const key = keyOf(event);
  const target = event.target as Element;
  if (event.isComposing || event.altKey) return undefined;
  if (target.matches("input")) return key === "Escape" ? focusView : undefined;
  if (event.ctrlKey || event.metaKey) return key === "z" ? undo : undefined;
  if (key === "Enter" && target.matches("button")) return undefined;
  if (key === "u") return undo;
  const chosen = VIEWS.find((entry) => entry.key === key);
  if (chosen) return () => show(chosen.name);
  return draft.value ? recordAction(key, event.shiftKey) : undefined;
}

export function handleKey(event: KeyboardEvent): void {
  const action = actionOf(event);
  if (!action) return;
  event.preventDefault();
  // A key that is held down must not answer record after record.
  if (!event.repeat || event.key.startsWith("Arrow")) action();
}
