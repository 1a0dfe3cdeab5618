// What page.html holds for the script: a place for each figure, and the sentences that figures say.
import { type ComponentChildren, render } from "preact";

/** An element that page.html has. */
export function element<Kind extends HTMLElement>(selector: string): Kind {
  const found = document.querySelector<Kind>(selector);
  if (!found) throw new Error(`page.html has no ${selector}`);
  return found;
}

/** Draws into an element, above its caption if it has one, and again whenever a signal that `Content` read changes. */
export function draw(id: string, Content: () => ComponentChildren): void {
  const place = element(`#${id}`);
  const stack = Object.assign(document.createElement("div"), { className: "stack" });
  place.querySelector("figcaption")?.before(stack);
  render(<Content />, stack.isConnected ? stack : place);
}

/** The text of a `<template data-says>`, which may hold `<code>`, with a value in place of each `{name}`. */
export function say(key: string, values: Record<string, ComponentChildren> = {}): ComponentChildren {
  const { childNodes } = element<HTMLTemplateElement>(`[data-says="${key}"]`).content;
  const fill = (text: string): ComponentChildren =>
    text.split(/\{(\w+)\}/).map((piece, i) => (i % 2 === 0 ? piece : (values[piece] ?? `{${piece}}`)));
  const pieces = Array.from(childNodes, (node) =>
    node instanceof Text ? fill(node.data) : <code>{node.textContent}</code>,
  );
  return [pieces, " "];
}
