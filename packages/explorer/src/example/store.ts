import type { Example } from "./example.js";

/** An example that the reader can edit, and the figures that follow it. */
export class Store {
  private readonly watchers: (() => void)[] = [];
  example: Example;

  constructor(readonly original: Example) {
    this.example = original;
  }

  /** Calls `watcher` now and after every change. */
  watch(watcher: () => void): void {
    this.watchers.push(watcher);
    watcher();
  }

  set(example: Example): void {
    this.example = example;
    for (const watcher of this.watchers) watcher();
  }

  /** Lets `change` alter a copy of the example, which then takes its place. */
  edit(change: (example: Example) => void): void {
    const copy = structuredClone(this.example);
    change(copy);
    this.set(copy);
  }
}
