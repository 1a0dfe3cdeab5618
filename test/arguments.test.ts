// Holds every function, constructor and method of the built libraries against its published declaration.
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";

const LIBRARIES = ["autograd", "lstm", "crf", "transformer"];
const [ag, lstm, crf, transformer, ner] = await Promise.all(
  [...LIBRARIES, "ner"].map((name) => import(pathToFileURL(resolve(`dist/${name}.js`)).href)),
);

const declarations = [...LIBRARIES, "toolkit", "corpus"]
  .flatMap((name) => {
    const folder = join("dist/types", name);
    const files = readdirSync(folder, { recursive: true, encoding: "utf8" });
    // In reverse, the public `record` of own-op.d.ts comes before the internal one.
    return files
      .filter((file) => file.endsWith(".d.ts"))
      .sort()
      .reverse()
      .map((file) => readFileSync(join(folder, file), "utf8"));
  })
  .join("")
  .replace(/^ *\/\*\*.*?\*\/\n/gms, "");

/** How many parameters are declared in the brackets that `code` begins in. */
function countParameters(code: string): number {
  let [depth, commas] = [0, 0];
  for (const character of code.replaceAll("=>", "")) {
    if ("([{<".includes(character)) depth++;
    if (")]}>".includes(character) && --depth < 0) break;
    if (character === "," && depth === 0) commas++;
  }
  return code.startsWith(")") ? 0 : commas + 1;
}

/** The members that a class declares or inherits, each with its number of parameters. */
function membersOf(name: string): Map<string, number> {
  const [, head, body] = new RegExp(`class ${name}\\b(.*)\\n((?: .*\\n)*)`).exec(declarations) ?? expect.fail(name);
  const parent = /extends (\w+)(<.*>)? \{$/.exec(head)?.[1];
  const members = parent ? membersOf(parent) : new Map([["constructor", 0]]);
  for (const found of body.matchAll(/^ {4}(?:protected (?=register|remember))?(\w+)(?:<.*?>)?\(/gm)) {
    members.set(found[1], countParameters(body.slice(found.index + found[0].length)));
  }
  return members;
}

type Call = [name: string, most: number, call: (args: unknown[]) => unknown];

// Checking the methods of `Tagger` in this way would take a page that only tags past its limit of size.
const exported = { ...ag, ...lstm, ...crf, ...transformer, ...ner, Tagger: undefined };
const calls = Object.keys(exported).flatMap((name): Call[] => {
  const value = exported[name];
  if (typeof value !== "function" || name === "add" || value.prototype instanceof Error) return [];
  if (/^[a-z]/.test(name)) {
    // Of a function's overloads, the last has the most parameters.
    const found =
      new RegExp(`(function ${name}\\(.*\\n.*)*function ${name}(<.*?>)?\\(`).exec(declarations) ?? expect.fail(name);
    return [[name, countParameters(declarations.slice(found.index + found[0].length)), (args) => value(...args)]];
  }
  return Array.from(membersOf(name), ([member, most]) => [
    `${name}.${member}`,
    most,
    (args) => (member === "constructor" ? new value(...args) : value.prototype[member].apply({}, args)),
  ]);
});

function errorOf(call: () => unknown): string {
  try {
    // An async function refuses these made-up arguments later, but their number at once.
    Promise.resolve(call()).catch(() => {});
    return "";
  } catch (error) {
    return String(error);
  }
}

test("each takes the arguments that it declares, and refuses one more", () => {
  expect(calls.length).toBeGreaterThan(200);
  for (const [name, most, call] of calls) {
    expect(
      errorOf(() => call(new Array(most).fill(1))),
      name,
    ).not.toContain("but was given");
    expect(
      errorOf(() => call(new Array(most + 1).fill(1))),
      name,
    ).toContain(`but was given ${most + 1}`);
  }
});

test("arguments that other libraries take are refused", () => {
  const x = ag.zeros([1, 2, 3]);
  expect(() => ag.transpose(x, 2, 0, 1)).toThrow("transpose takes at most 3 arguments, but was given 4");
});

test("map and reduce may add their index and their list", () => {
  const list = [
    [1, 2],
    [3, 4],
  ].map(ag.tensor);
  const numbers = (tensors: { toArray(): unknown }[]) => tensors.map((x) => x.toArray());
  expect(numbers([list.reduce(ag.add), list.reduceRight(ag.mul)])).toEqual([
    [4, 6],
    [3, 8],
  ]);
  expect(numbers(list.map(ag.sum))).toEqual([3, 7]);
  expect(numbers(list.map(ag.exp))).toEqual(numbers(list.map((x) => ag.exp(x))));
});

test("the classes are still the classes of their instances, and can be extended", () => {
  class Own extends ag.Module {}
  const own = Reflect.construct(Own, ["a context"]);
  const layer = new lstm.BiLstm({ inputSize: 1, hiddenSize: 1 });
  expect([own.constructor, layer.constructor, ag.tensor(1).constructor]).toEqual([Own, lstm.BiLstm, ag.Tensor]);
  expect([own instanceof ag.Module, layer instanceof lstm.Lstm, own instanceof lstm.Lstm]).toEqual([true, true, false]);
});

test("importing the package itself names its parts", () => {
  const program = 'import { Crf } from "backtag";';
  const { stderr } = spawnSync(process.execPath, ["--input-type=module", "-e", program], { encoding: "utf8" });
  expect(stderr).toContain(
    "import from backtag/autograd, backtag/lstm, backtag/crf, backtag/transformer, backtag/ner, backtag/pretrained or backtag/workers",
  );
});

test.runIf(process.platform === "linux")("under ulimit -v the kernels run, or a message says how to make them", () => {
  const program =
    'import { matmul, tensor } from "backtag/autograd"; console.log(matmul(tensor([[2]]), tensor([[3]])).item());';
  const run = (NODE_OPTIONS: string) =>
    spawnSync("sh", ["-c", 'ulimit -v 8000000; "$0" --input-type=module', process.execPath], {
      input: program,
      encoding: "utf8",
      env: { ...process.env, NODE_OPTIONS, NO_COLOR: "1" },
    });
  // Later versions of Node do without the trap handler by themselves.
  const { stdout, stderr } = run("");
  expect(stdout || stderr).toMatch(/^6\n$|set NODE_OPTIONS=--disable-wasm-trap-handler/);
  expect(run("--disable-wasm-trap-handler").stdout).toBe("6\n");
});
