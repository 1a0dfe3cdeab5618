// Statistics, and Markdown on standard output.
import { availableParallelism, cpus, totalmem } from "node:os";

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export function total(values: readonly number[]): number {
  return values.reduce((a, b) => a + b, 0);
}

export function mean(values: readonly number[]): number {
  return total(values) / values.length;
}

/** NaN if the lengths differ or a number is NaN, so that no tolerance accepts it. */
export function largestDifference(ours: ArrayLike<number>, theirs: ArrayLike<number>): number {
  if (ours.length !== theirs.length) return Number.NaN;
  return Array.from(ours).reduce((most, value, i) => Math.max(most, Math.abs(value - theirs[i])), 0);
}

/** Three significant digits, which is as many as a benchmark has. */
export function round(value: number): string {
  return value.toLocaleString("en-US", { maximumSignificantDigits: 3 });
}

/** A central value, then the least and the greatest. */
export function withRange(values: readonly number[], centre = median, show = round): string {
  const range = values.length > 1 ? ` (${show(Math.min(...values))}–${show(Math.max(...values))})` : "";
  return show(centre(values)) + range;
}

/** Prints a table's head at once, and each row as it is added. */
export function startTable(title: string, head: string[]): { add(cells: string[]): void; end(note?: string): void } {
  const add = (cells: string[]): void => console.log(`| ${cells.join(" | ")} |`);
  console.log(`### ${title}\n`);
  add(head);
  add(head.map(() => "---"));
  return { add, end: (note) => console.log(note ? `\n${note}\n` : "") };
}

export function printTable(title: string, head: string[], rows: string[][], note?: string): void {
  const table = startTable(title, head);
  for (const cells of rows) table.add(cells);
  table.end(note);
}

export function hardware(): string {
  const machine = `${cpus()[0]?.model.trim()}, ${availableParallelism()} cores, ${Math.round(totalmem() / 2 ** 30)} GB`;
  return `${machine}, ${process.platform} ${process.arch}, Node ${process.versions.node}`;
}

/** The most memory that this process has held, in MB. */
export function peakMegabytes(): number {
  return process.resourceUsage().maxRSS / 1024;
}

/** The median seconds of `work`, repeated for about `seconds`, after three runs that are not counted. */
export function medianSeconds(work: () => unknown, seconds: number): number {
  const times: number[] = [];
  const stop = performance.now() + 1000 * seconds;
  while (performance.now() < stop || times.length < 8) {
    const began = performance.now();
    work();
    times.push((performance.now() - began) / 1000);
  }
  return median(times.slice(3));
}
