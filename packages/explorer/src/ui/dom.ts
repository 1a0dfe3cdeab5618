// Making elements. A string always becomes a text node, so nothing that a reader or a file gives can become markup.

/** What an element can hold. `false` is left out, so that `condition && child` works. */
export type Child = Node | string | false | Child[];

/** Attributes, and listeners under names such as `onclick`. `false` and `undefined` are left out. */
export type Attributes = Record<string, string | number | boolean | undefined | ((event: never) => void)>;

function flatten(children: Child[]): (Node | string)[] {
  return children.flatMap((child) => (Array.isArray(child) ? flatten(child) : child === false ? [] : [child]));
}

function fill<Made extends Element>(element: Made, attributes: Attributes, children: Child[]): Made {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value as EventListener);
    else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of flatten(children)) element.append(child);
  return element;
}

/** An HTML element. */
export function h<Name extends keyof HTMLElementTagNameMap>(
  name: Name,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Name] {
  return fill(document.createElement(name), attributes, children);
}

/** A `div` of this class. */
export function box(className: string, ...children: Child[]): HTMLDivElement {
  return h("div", { class: className }, children);
}

/** An SVG element. */
export function svg(name: string, attributes: Attributes = {}, ...children: Child[]): SVGElement {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);
}

/** A class attribute with the names whose flags are set. */
export function classes(flags: Record<string, boolean | undefined>): string {
  return Object.keys(flags)
    .filter((name) => flags[name])
    .join(" ");
}

/** Replaces what `parent` holds. The focus passes to the new element with the same `data-key`. */
export function render(parent: Element, ...children: Child[]): void {
  const focused = document.activeElement;
  const key = parent.contains(focused) && focused?.getAttribute("data-key");
  parent.replaceChildren(...flatten(children));
  if (key) parent.querySelector<HTMLElement>(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

/** An element that page.html has. */
export function byId(id: string): HTMLElement {
  const element = document.getElementById(id);
  if (!element) throw new Error(`page.html has no element with the id "${id}"`);
  return element;
}

/** Puts a figure's content before its caption. */
export function mount(figure: string, ...children: Child[]): void {
  byId(figure).prepend(...flatten(children));
}
