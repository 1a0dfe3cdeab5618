// Each measurement gets a fresh process, so that none inherits another's compiled code or memory.
import { type ChildProcess, execFile } from "node:child_process";
import { type Command, InvalidArgumentError } from "commander";

export type Words = readonly (string | number)[];

const running = new Set<ChildProcess>();

/** Runs a program to its end, and gives its standard output and the seconds from start to exit. */
export function run([program, ...words]: Words): Promise<{ output: string; seconds: number }> {
  return new Promise((resolve, reject) => {
    const began = performance.now();
    const child = execFile(String(program), words.map(String), { maxBuffer: 1 << 28 }, (error, output) => {
      running.delete(child);
      if (error) reject(error);
      else resolve({ output, seconds: (performance.now() - began) / 1000 });
    });
    running.add(child);
    child.stdin?.end();
  });
}

/** Runs a program whose last line of output is JSON. */
export async function figuresOf<Figures = Record<string, number>>(command: Words): Promise<Figures> {
  const { output } = await run(command);
  return JSON.parse(output.trimEnd().split("\n").at(-1) as string);
}

/** Runs a benchmark's command line. A failure prints one message, and stops the programs that it started. */
export async function main(command: Command): Promise<void> {
  process.on("exit", () => {
    for (const child of running) child.kill();
  });
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));
  await command.parseAsync().catch((error: Error) => {
    console.error(`error: ${error.message}`);
    process.exit(1);
  });
}

/** Parses a flag that is a number above 0. */
export function positive(text: string): number {
  if (!(Number(text) > 0)) throw new InvalidArgumentError("It must be a number above 0.");
  return Number(text);
}

/** Parses a flag that is a whole number from 1. */
export function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("It must be a whole number from 1.");
  return Number(text);
}

/** Makes the parser of a flag that lists some of `names`, with commas between. */
export function someOf(names: readonly string[]): (text: string) => string[] {
  return (text) => {
    const chosen = text.split(",");
    if (chosen.every((name) => names.includes(name))) return chosen;
    throw new InvalidArgumentError(`Choose from ${names.join(", ")}.`);
  };
}
