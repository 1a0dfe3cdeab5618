// The shape that docs/architecture.md describes, held against the imports in the source.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const BUILT_ON: Record<string, string[]> = {
  autograd: [],
  lstm: ["autograd"],
  crf: ["autograd"],
  transformer: ["autograd"],
  corpus: [],
  ner: ["autograd", "lstm", "crf", "corpus"],
  toolkit: ["autograd", "crf", "transformer", "corpus", "ner"],
  label: ["toolkit", "explorer"],
  cli: ["autograd", "lstm", "crf", "transformer", "corpus", "ner", "toolkit", "label"],
  explorer: ["autograd", "lstm", "crf", "corpus", "ner", "toolkit"],
  bench: ["autograd", "lstm", "crf", "transformer", "corpus", "ner", "toolkit", "label", "cli"],
};
const FOR_NODE = ["label", "cli", "bench"];

const read = (path: string) => readFileSync(path, "utf8");

function sourcesOf(name: string): string[] {
  const folder = join("packages", name, "src");
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return files.filter((file) => /\.tsx?$/.test(file)).map((file) => join(folder, file));
}

function importsOf(file: string): string[] {
  const found = read(file).matchAll(/(?:\} from |^import (?:.* from )?|^export \* from |\bimport\()"([^"]+)"/gm);
  return [...found].map(([, target]) => (target.startsWith(".") ? join(dirname(file), target) : target));
}

test("every package has a rule", () => expect(Object.keys(BUILT_ON).sort()).toEqual(readdirSync("packages").sort()));

test.each(Object.entries(BUILT_ON))("%s imports only %j and the libraries that it declares", (name, packages) => {
  const { dependencies = {} } = JSON.parse(read(join("packages", name, "package.json")));
  const allowed = [
    join("packages", name),
    ...packages.map((other) => `@backtag/${other}`),
    ...Object.keys(dependencies),
  ];
  const isAllowed = (target: string) =>
    (FOR_NODE.includes(name) && /^(node:|package\.json$)/.test(target)) ||
    target === join("examples", "data", "three-words.json") ||
    allowed.some((prefix) => target === prefix || (target.startsWith(prefix) && /[/\\]/.test(target[prefix.length])));
  const imports = sourcesOf(name).flatMap((file) => importsOf(file).map((target) => ({ file, target })));
  expect(imports.length).toBeGreaterThan(0);
  expect(imports.filter(({ target }) => !isAllowed(target))).toEqual([]);
});

const SOURCES = Object.keys(BUILT_ON).flatMap(sourcesOf);
const withoutEnding = (file: string) => file.replace(/\.[jt]sx?$/, "");

test("files import each other in no circle, but for Tensor and what its own methods call", () => {
  const tensor = join("packages", "autograd", "src", "tensor");
  const left = new Map(SOURCES.map((file) => [withoutEnding(file), importsOf(file).map(withoutEnding)]));
  left.delete(tensor);
  // A file is in no circle once all that it imports is known to be in none.
  for (let before = Infinity; left.size < before; ) {
    before = left.size;
    for (const [file, targets] of left) if (!targets.some((target) => left.has(target))) left.delete(file);
  }
  expect([...left.keys()]).toEqual([]);
});

test("the labelling server uses only the toolkit's public entry", () => {
  const ofOurs = sourcesOf("label")
    .filter((file) => !file.includes(join("src", "page")))
    .flatMap(importsOf)
    .filter((target) => target.startsWith("@backtag/"));
  expect([...new Set(ofOurs)]).toEqual(["@backtag/toolkit"]);
});

test("the sample trainer imports only what users can import, and is short", async () => {
  const sources = sourcesOf("ner").map(read);
  const imports = sources.flatMap((source) => [
    ...source.matchAll(/^import (type )?\{([^}]*)\} from "@backtag\/(.*)"/gm),
  ]);
  expect(imports.length).toBeGreaterThan(10);
  for (const [, isType, list, from] of imports) {
    expect(["autograd", "lstm", "crf", "corpus"]).toContain(from);
    // Users get the public part of `corpus` from backtag/ner.
    const published = Object.keys(await import(`../dist/${from === "corpus" ? "ner" : from}.js`));
    const values = isType ? [] : (list.replace(/type \w+/g, "").match(/\w+/g) ?? []);
    expect(values.filter((name) => !published.includes(name))).toEqual([]);
  }
  expect(sources.join("").split("\n").length).toBeLessThan(1500);
});
