// Samples a warm epoch of training, and says where its time goes: profile.js CORPUS KIND
import { readFileSync } from "node:fs";
import type { Profiler } from "node:inspector";
import { Session } from "node:inspector/promises";
import { fileURLToPath } from "node:url";
import { Random } from "@backtag/autograd";
import { openScratch, withRounding } from "@backtag/autograd/fast";
import { countTokens } from "@backtag/corpus";
import { type ModelKind, parseCorpus, train } from "@backtag/ner";
import { medianSeconds, total } from "../report.js";

export interface Profile {
  /** Each group's share of the time, and the functions that take most of it. */
  groups: { name: string; share: number; largest: [name: string, share: number][] }[];
  tokensPerSecond: number;
  flopsPerToken: number;
  /** Of the matrix product alone, in FLOP a second. */
  ceiling: number;
}

/** A sample goes to the first group that matches any frame of its stack (`within`) or its top frame (`at`). */
const GROUPS: { name: string; within?: RegExp; at?: RegExp }[] = [
  { name: "CRF", within: /^crf\/|semiring/ },
  { name: "matrix product", within: /^kernel (multiply|pack)/ },
  { name: "gates", within: /^kernel lstm/ },
  { name: "optimiser", within: /nn\/(adam|sgd|optimizer|clip)|learner\.ts average/ },
  { name: "strings to ids", within: /emit\.ts idsOf/ },
  {
    name: "copying and allocation",
    at: /garbage collector|^kernel (copy|add|read)|\/(scratch|in-place|arena|sparse|data|tensor|gradient|join|rows|reshape)\.ts/,
  },
  { name: "the rest", at: /^/ },
];

/** The bundler heads each source file with a comment, which tells what a line of this bundle came from. */
function sourcesByLine(): string[] {
  let source = "";
  const lines = readFileSync(fileURLToPath(import.meta.url), "utf8").split("\n");
  return lines.map((line) => {
    source = /^\/\/ (?:packages|node_modules)\/(\S+)$/.exec(line)?.[1] ?? source;
    return source;
  });
}

function groupSamples({ nodes }: Profiler.Profile): Profile["groups"] {
  const sources = sourcesByLine();
  const placeOf = ({ functionName, url, lineNumber }: Profiler.ProfileNode["callFrame"]): string => {
    if (url === import.meta.url) return `${sources[lineNumber]} ${functionName}`;
    return url.startsWith("wasm:") ? `kernel ${functionName.split("/").at(-1)}` : functionName;
  };

  const byId = new Map(nodes.map((node) => [node.id, node]));
  const counts = GROUPS.map(() => new Map<string, number>());
  const visit = ({ callFrame, children = [], hitCount = 0 }: Profiler.ProfileNode, callers: string[]): void => {
    const own = placeOf(callFrame);
    // A kernel's helpers count as the kernel.
    const isHelper = callers[0]?.startsWith("kernel ") || /js-?to-?wasm/i.test(own);
    const stack = isHelper ? callers : [own, ...callers];
    const group = GROUPS.findIndex(({ within, at }) => at?.test(stack[0]) || stack.some((one) => within?.test(one)));
    counts[group].set(stack[0], (counts[group].get(stack[0]) ?? 0) + hitCount);
    for (const id of children) visit(byId.get(id) as Profiler.ProfileNode, stack);
  };
  visit(nodes[0], []);

  if (![...counts[1].values()].some(Boolean)) throw new Error("no sample names the kernel `multiply`");
  const samples = total(nodes.map(({ hitCount = 0 }) => hitCount));
  return GROUPS.map(({ name }, group) => {
    const shares = [...counts[group]].map(([place, hits]): [string, number] => [place, hits / samples]);
    const largest = shares.sort((a, b) => b[1] - a[1]).slice(0, 4);
    return { name, share: total(shares.map(([, share]) => share)), largest };
  });
}

/** The kernel on a batch's input projection, with both matrices already in its memory. */
function measureCeiling(): number {
  const [rows, inner, columns] = [512, 150, 400];
  const [scratch, random] = [openScratch("float32"), new Random(1)];
  const left = scratch.put(random.normal([rows, inner], 1));
  const right = scratch.pack(scratch.put(random.normal([inner, columns], 1)));
  const sum = scratch.zeros(rows, columns);
  return (2 * rows * inner * columns) / medianSeconds(() => scratch.multiply(left, right, sum), 0.5);
}

const { sentences } = parseCorpus(readFileSync(process.argv[2]));
const session = new Session();
session.connect();
await session.post("Profiler.enable");

// The first epoch warms the code up and counts the arithmetic. The second is sampled.
let flops = 0;
const scratch = openScratch("float32");
const multiply = scratch.multiply.bind(scratch);
scratch.multiply = (left, right, ...rest) => {
  flops += 2 * left.rows * left.columns * right.columns;
  return multiply(left, right, ...rest);
};

await train(sentences, {
  ...{ model: process.argv[3] as ModelKind, epochs: 2, dev: "none" },
  onEpoch: async ({ epoch, tokensPerSecond }) => {
    if (epoch === 1) {
      Reflect.deleteProperty(scratch, "multiply");
      await session.post("Profiler.start");
      return;
    }
    const groups = groupSamples((await session.post("Profiler.stop")).profile);
    const flopsPerToken = flops / countTokens(sentences);
    console.log(
      JSON.stringify({
        groups,
        tokensPerSecond,
        flopsPerToken,
        ceiling: withRounding(measureCeiling),
      } satisfies Profile),
    );
  },
});
