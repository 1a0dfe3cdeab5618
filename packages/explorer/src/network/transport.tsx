// The buttons that start, pause, step and continue a run. Figures 9 and 10 both have them.
import type { ButtonHTMLAttributes, VNode } from "preact";
import { button } from "../ui/controls.js";
import type { Run } from "./run.js";
import { SAMPLES } from "./samples.js";
import { cancelPreparing, clearMessages, type Entry, preparing, startTraining } from "./session.js";

/** A button that clears old messages and gives a command. */
function command(label: string, act: () => unknown, attributes?: ButtonHTMLAttributes): VNode {
  const onClick = (): void => {
    clearMessages();
    act();
  };
  return button(label, onClick, attributes);
}

/** Its label changes under the pointer, so the second click of a double click would undo the first. */
function mainButton(label: string, act: () => unknown): VNode {
  const skipSecondClick = (event: MouseEvent): unknown => event.detail > 1 && event.stopImmediatePropagation();
  return command(label, act, { class: "primary steady", onClickCapture: skipSecondClick });
}

/** For a run that can still take a step. */
export function liveButtons(run: Run): VNode[] {
  const step = (): void => run.advance(1);
  const isPaused = run.phase.value === "paused";
  return [
    isPaused ? mainButton("Continue", () => run.advance(Infinity)) : mainButton("Pause", step),
    command("One step", step),
  ];
}

/** For any other entry. These begin a new run. */
export function startButtons({ corpus, run }: Entry): VNode[] {
  const start = (steps: number): unknown => preparing.value || startTraining(corpus ?? SAMPLES[0], steps);
  const label = run ? "Train again" : corpus ? "Train" : "Train on the sample";
  return [
    mainButton(label, () => start(Infinity)),
    command(run || !corpus ? "First step" : "One step", () => start(1)),
  ];
}

/** Cancels the wait for a file if there is one, and otherwise ends the run. */
export function stopButton(run?: Run): VNode {
  if (preparing.value) return command("Cancel", cancelPreparing);
  // Not `disabled`, which would drop the keyboard's focus.
  return command("Stop", () => run?.isLive && run.stop(), { "aria-disabled": !run?.isLive });
}
