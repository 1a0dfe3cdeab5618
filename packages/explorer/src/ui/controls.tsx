// Buttons, switches and sliders. All are the browser's own, so they work by keyboard and by touch.
// Each shows a signal and writes to it.
import type { Signal } from "@preact/signals";
import type { ButtonHTMLAttributes, VNode } from "preact";
import type { Format } from "./format.js";

/** For every input. After Back a browser would put its old value in again, and the figure would not hear of it. */
export const UNRESTORED = { autocomplete: "off" } as const;

/** A button. */
export function button(label: VNode | string, onClick: () => void, attributes?: ButtonHTMLAttributes): VNode {
  return (
    <button type="button" onClick={onClick} {...attributes}>
      {label}
    </button>
  );
}

/** A checkbox with its label. */
export function toggle(label: string, isOn: Signal<boolean>): VNode {
  return (
    <label class="toggle">
      <input
        type="checkbox"
        {...UNRESTORED}
        checked={isOn.value}
        onChange={(event) => (isOn.value = event.currentTarget.checked)}
      />
      {label}
    </label>
  );
}

/** One of several options. */
export function choice<Value extends string>(
  name: string,
  chosen: Signal<Value>,
  labels: Record<Value, string>,
): VNode {
  const options = (Object.keys(labels) as Value[]).map((value) => (
    <label>
      <input
        type="radio"
        {...UNRESTORED}
        name={name}
        checked={value === chosen.value}
        onChange={() => (chosen.value = value)}
      />
      {labels[value]}
    </label>
  ));
  return (
    <div class="choice" role="radiogroup" aria-label={name}>
      {options}
    </div>
  );
}

/** The values that a slider can take. */
interface Range {
  min: number;
  max: number;
  step: number;
}

/** A signal, or something that stands in for one. */
type Place = { value: number };

function track(place: Place, attributes: Range & Record<`aria-${string}`, string>): VNode {
  const move = (input: HTMLInputElement): number => (place.value = input.valueAsNumber);
  return (
    <input
      type="range"
      {...UNRESTORED}
      {...attributes}
      value={place.value}
      onInput={(event) => move(event.currentTarget)}
    />
  );
}

/** A slider with its label and its value. */
export function slider(label: string, place: Place, range: Range, show: Format): VNode {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: `track` makes the input
    <label class="slider">
      <span>{label}</span>
      {track(place, { ...range, "aria-valuetext": show(place.value) })}
      <span aria-hidden="true">{show(place.value)}</span>
    </label>
  );
}

/** A slider that stops at each of these values, however far apart they are. */
export function sliderAmong(label: string, chosen: Signal<number>, values: number[], show: Format): VNode {
  const place = {
    get value(): number {
      return values.indexOf(chosen.value);
    },
    set value(i: number) {
      chosen.value = values[i];
    },
  };
  return slider(label, place, { min: 0, max: values.length - 1, step: 1 }, (i) => show(values[i]));
}

/** Back and Next around a slider, for a figure that goes through `length` steps. */
export function stepper(step: Signal<number>, length: number): VNode {
  const go = (label: string, to: number, look?: string): VNode => {
    const place = Math.max(0, Math.min(length - 1, to));
    // Not `disabled`, which would drop the keyboard's focus at either end.
    return button(label, () => (step.value = place), { class: look, "aria-disabled": place !== to });
  };
  return (
    <div class="controls stepper">
      {go("Back", step.value - 1)}
      {go("Next", step.value + 1, "primary")}
      {track(step, { min: 0, max: length - 1, step: 1, "aria-label": "Step" })}
      <span class="place">{`${step.value + 1} of ${length}`}</span>
    </div>
  );
}

/** A line of text with its label. */
export function textField(label: string, attributes: TextAttributes, onType: (text: string) => void): VNode {
  return (
    <label class="field">
      {label}
      <input type="text" {...UNRESTORED} {...attributes} onInput={(event) => onType(event.currentTarget.value)} />
    </label>
  );
}

type TextAttributes = { value: string; spellcheck?: boolean };
