// Every op and layer beside PyTorch, forward and backward, with the worst ratios first.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Dtype } from "@backtag/autograd";
import * as ag from "@backtag/autograd/checked";
import { Command } from "commander";
import { BLOCKS, type Case, networkCases, opCases } from "./ops/cases.js";
import { peer, ROOT, scratchFolder } from "./places.js";
import { figuresOf, main, positive, someOf } from "./processes.js";
import { hardware, medianSeconds, printTable, round } from "./report.js";

const TABLES = ["networks", "javascript", "threads", "float32", "float64"];
const SIZES = { small: [14, 20], large: [700, 300] };

interface Flags {
  only?: string[];
  match?: string;
  seconds: number;
}

type Around = (step: () => void) => void;
const plainly: Around = (step) => step();
const inHotLoop: Around = (step) => ag.withArena(() => ag.withRounding(step));

/** The median milliseconds of a forward pass, its sum and, if it has a gradient, a backward pass. */
function timeOurs({ shapes, ours }: Case, dtype: Dtype, around: Around, seconds: number): number {
  const random = new ag.Random(1);
  const inputs = shapes.map((shape) => ag.add(random.uniform(shape, 0.5, { dtype }), 1));
  for (const x of inputs) x.requiresGrad = true;
  const { run, weights = [] } = ours(dtype, inputs);
  const step = (): void => {
    for (const x of [...inputs, ...weights]) x.grad = null;
    const y = run(...inputs);
    if (y.requiresGrad) ag.sum(y).backward();
  };
  medianSeconds(() => around(step), seconds); // V8 compiles meanwhile
  return 1000 * medianSeconds(() => around(step), seconds);
}

function timeTheirs(cases: Case[], dtype: Dtype, rows: number, seconds: number): Promise<number[]> {
  const file = join(scratchFolder(), "cases.json");
  writeFileSync(file, JSON.stringify({ cases, dtype, rows, seconds }));
  return figuresOf([...peer("ops_peer.py"), file]);
}

/** For each case its name, PyTorch's milliseconds, and ours over those: plainly, and in a hot loop. */
async function ratios(cases: Case[], dtype: Dtype, rows: number, seconds: number): Promise<[string, ...number[]][]> {
  const theirs = await timeTheirs(cases, dtype, rows, seconds);
  return cases.map((one, i) => {
    const ours = [plainly, inHotLoop].map((around) => timeOurs(one, dtype, around, seconds));
    return [one.name, theirs[i], ...ours.map((milliseconds) => milliseconds / theirs[i])];
  });
}

function printRatios(title: string, rows: [string, ...number[]][]): void {
  const cells = rows.map(([name, ...figures]) => [name, ...figures.map(round)]);
  printTable(title, ["", "PyTorch, ms", "Our time over PyTorch's", "In an arena, with rounding"], cells);
}

async function compareWithJavaScript(seconds: number): Promise<void> {
  const rows: string[][] = [];
  for (const [i, block] of networkCases().slice(-BLOCKS.length).entries()) {
    const ours = [plainly, inHotLoop].map((around) => timeOurs(block, "float32", around, seconds));
    for (const library of ["tfjs", "jax"]) {
      const theirs = await figuresOf<{ name: string; milliseconds: number }>([
        ...peer("block.js"),
        library,
        ...BLOCKS[i],
        seconds,
      ]);
      rows.push([
        block.name,
        theirs.name,
        ...[theirs.milliseconds, ...ours.map((time) => theirs.milliseconds / time)].map(round),
      ]);
    }
  }
  printTable(
    "Other JavaScript libraries",
    ["", "Peer", "Its ms", "Its time over ours", "In an arena, with rounding"],
    rows,
  );
}

async function compareThreads(seconds: number): Promise<void> {
  const { startWorkers } = await import(pathToFileURL(join(ROOT, "dist/command/workers.js")).href);
  const workers = startWorkers(1);
  const wide = networkCases().at(-1) as Case;
  const gains = [plainly, inHotLoop].map((around) => {
    const [one, two] = [[], workers].map((some) =>
      ag.withThreads(some, () => timeOurs(wide, "float32", around, seconds)),
    );
    return round(one / two);
  });
  printTable(
    "One thread's time over two threads'",
    ["", "Plainly", "In an arena, with rounding"],
    [[wide.name, ...gains]],
  );
}

async function measure({ only = TABLES, match = "", seconds }: Flags): Promise<void> {
  const matching = (cases: Case[]): Case[] => cases.filter(({ name }) => new RegExp(match).test(name));
  if (only.includes("networks"))
    printRatios("Networks", await ratios(matching(networkCases()), "float32", 0, 8 * seconds));
  if (only.includes("javascript")) await compareWithJavaScript(20 * seconds);
  for (const dtype of (["float32", "float64"] as const).filter((name) => only.includes(name))) {
    const all: [string, ...number[]][] = [];
    for (const [size, [rows, columns]] of Object.entries(SIZES)) {
      const found = await ratios(matching(opCases(rows, columns)), dtype, rows, seconds);
      all.push(...found.map(([name, ...figures]): [string, ...number[]] => [`${name}, ${size}`, ...figures]));
    }
    printRatios(
      `Every op in ${dtype}`,
      all.toSorted((a, b) => b[2] - a[2]),
    );
  }
  // This comes last, because the kernels' memory stays shared afterwards, and copying to shared memory is slower.
  if (only.includes("threads")) await compareThreads(20 * seconds);
  console.log(hardware());
}

await main(
  new Command("npm run bench:ops --")
    .option("--only <tables>", `some of ${TABLES.join(",")}`, someOf(TABLES))
    .option("--match <pattern>", "only the rows whose names match this regular expression")
    .option("--seconds <n>", "how long each op is repeated", positive, 0.04)
    .action(measure),
);
