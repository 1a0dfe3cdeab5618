// Samples a warm epoch of training, and says where its time goes: profile.js CORPUS KIND
import { readFileSync } from "node:fs";
import type { Profiler } from "node:inspector";
import { Session } from "node:inspector/promises";
import { fileURLToPath } from "node:url";
import { type ModelKind, parseCorpus, train } from "@backtag/toolkit";
import { total } from "../report.js";

export interface Profile {
  /** Each group's share of the time, and the functions that take most of it. */
  groups: { name: string; share: number; largest: [name: string, share: number][] }[];
  tokensPerSecond: number;
}

/** A sample goes to the first group that matches any frame of its stack (`within`) or its top frame (`at`). */
const GROUPS: { name: string; within?: RegExp; at?: RegExp }[] = [
  { name: "CRF", within: /^crf\/|semiring/ },
  { name: "matrix product", within: /^kernel (multiply|pack)/ },
  { name: "gates", within: /^kernel lstm/ },
  { name: "optimiser", within: /nn\/(adam|sgd|optimizer|clip)|state\.ts updateAverage/ },
  { name: "strings to ids", within: /^ner\/.* encode$/ },
  {
    name: "copying and allocation",
    at: /garbage collector|^kernel (copy|moveRows)|\/(wasm|workspace|call|arena|sparse|data|tensor|gradient|join|rows|reshape)\.ts/,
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

const { sentences } = parseCorpus(readFileSync(process.argv[2]));
const session = new Session();
session.connect();
await session.post("Profiler.enable");

// The first epoch warms the code up, and the second is sampled.
await train(sentences, {
  ...{ model: process.argv[3] as ModelKind, epochs: 2, dev: "none" },
  onEpoch: async ({ epoch, tokensPerSecond }) => {
    if (epoch === 1) return session.post("Profiler.start");
    const groups = groupSamples((await session.post("Profiler.stop")).profile);
    console.log(JSON.stringify({ groups, tokensPerSecond } satisfies Profile));
  },
});
