// Buttons, switches and sliders. All are the browser's own, so they work by keyboard and by touch.
import { box, type Child, h } from "./dom.js";

/** A button. */
export function button(label: string, onclick: () => void, className?: string): HTMLButtonElement {
  return h("button", { type: "button", class: className, onclick }, label);
}

/** A checkbox with its label. */
export function toggle(label: string, onChange: (on: boolean) => void): HTMLElement {
  const input = h("input", { type: "checkbox", onchange: () => onChange(input.checked) });
  return h("label", { class: "toggle" }, input, label);
}

/** One of several options, at first the first. */
export function choice<Value extends string>(
  name: string,
  labels: Record<Value, string>,
  onChange: (value: Value) => void,
): HTMLElement {
  const options = (Object.keys(labels) as Value[]).map((value, i) =>
    h(
      "label",
      {},
      h("input", { type: "radio", name, checked: i === 0, onchange: () => onChange(value) }),
      labels[value],
    ),
  );
  return h("div", { class: "choice", role: "radiogroup", "aria-label": name }, options);
}

/** The values that a slider can take, and how it shows them. */
export interface Range {
  min: number;
  max: number;
  step: number;
  value: number;
  show(value: number): string;
}

/** A slider with its label and its value. */
export function slider(label: string, { show, ...range }: Range, onInput: (value: number) => void): HTMLElement {
  const shown = h("span", { "aria-hidden": "true" });
  const input = h("input", { type: "range", ...range });
  const showValue = (): void => {
    shown.textContent = show(input.valueAsNumber);
    input.setAttribute("aria-valuetext", shown.textContent);
  };
  input.addEventListener("input", () => {
    showValue();
    onInput(input.valueAsNumber);
  });
  showValue();
  return h("label", { class: "slider" }, h("span", {}, label), input, shown);
}

/** Back and Next around a slider, for a figure that goes through `length` steps. */
export class Stepper {
  readonly element: HTMLElement;
  private readonly input: HTMLInputElement;
  private readonly place = h("span", { class: "place" });
  private readonly back = button("Back", () => this.go(this.step - 1));
  private readonly next = button("Next", () => this.go(this.step + 1), "primary");

  constructor(
    private readonly length: number,
    first: number,
    private readonly onStep: () => void,
  ) {
    const oninput = (): void => this.go(this.step);
    this.input = h("input", { type: "range", max: length - 1, value: first, "aria-label": "Step", oninput });
    this.element = box("controls stepper", this.back, this.next, this.input, this.place);
    this.showPlace();
  }

  get step(): number {
    return this.input.valueAsNumber;
  }

  go(step: number): void {
    this.input.valueAsNumber = step;
    this.showPlace();
    this.onStep();
  }

  private showPlace(): void {
    this.place.textContent = `${this.step + 1} of ${this.length}`;
    // Not `disabled`, which would drop the keyboard's focus at either end.
    this.back.setAttribute("aria-disabled", String(this.step === 0));
    this.next.setAttribute("aria-disabled", String(this.step === this.length - 1));
  }
}

/** A row of labelled results. */
export function readouts(results: Record<string, Child>): HTMLElement {
  const items = Object.entries(results).map(([name, value]) =>
    h("div", { "data-name": name }, h("dt", {}, name), h("dd", {}, value)),
  );
  return h("dl", { class: "readouts" }, items);
}

/** A bar that is filled to `share` of its length. */
export function bar(share: number): HTMLElement {
  return h("span", { class: "bar", style: `--share: ${share}` });
}
