// The plain forms in which a figure lays out its results.
import { clsx } from "clsx";
import type { ComponentChildren, VNode } from "preact";

/** Groups its contents under classes that the styles lay out: `controls`, `pair`, `columns`, `stack` and so on. */
export function box(look: string, ...contents: ComponentChildren[]): VNode {
  return <div class={look}>{contents}</div>;
}

/** A mark that its style places, sizes or shades. */
export function span(look: string, style: string, content?: ComponentChildren): VNode {
  return (
    <span class={look} style={style}>
      {content}
    </span>
  );
}

/** A row of labelled results. */
export function readouts(results: Record<string, ComponentChildren>): VNode {
  const items = Object.entries(results).map(([name, value]) => (
    <div data-name={name}>
      <dt>{name}</dt>
      <dd>{value}</dd>
    </div>
  ));
  return <dl class="readouts">{items}</dl>;
}

/** The frame of every table: the cells of its head, and the rows of its body. */
export function table(look: string, head: ComponentChildren, body: ComponentChildren, caption?: string): VNode {
  return (
    <table class={look} data-name={caption}>
      {caption && <caption>{caption}</caption>}
      <thead>
        <tr>{head}</tr>
      </thead>
      <tbody>{body}</tbody>
    </table>
  );
}

/** A table with a row for each thing, of which one may be marked. A column of bars has no heading. */
export function list(look: string, headings: string[], rows: ComponentChildren[][], picked?: number): VNode {
  const head = headings.map((heading) => (heading ? <th>{heading}</th> : <td class="wide-only" />));
  const cell = (content: ComponentChildren): VNode => <td>{content}</td>;
  const body = rows.map((row, i) => <tr class={clsx({ picked: i === picked })}>{row.map(cell)}</tr>);
  return table(`list ${look}`, head, body);
}

/** A bar that is filled to this fraction of its length. */
export function bar(fraction: number): VNode {
  return span("bar", `--fill: ${fraction}`);
}

/** The place for a complaint. It is there even when empty, so that a screen reader notices one arrive. */
export function problem(message?: ComponentChildren): VNode {
  return (
    <p class="problem" role="alert">
      {message}
    </p>
  );
}

/** What a figure says at its present step. A screen reader says all of it again, and not only the changed words. */
export function told(...text: ComponentChildren[]): VNode {
  return (
    <p class="told" aria-live="polite" aria-atomic="true">
      {text}
    </p>
  );
}
