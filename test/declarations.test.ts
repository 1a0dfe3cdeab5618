// The published types match the published code, and explain each export.
import { readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";

const read = (path: string) => readFileSync(path, "utf8");
const withoutComments = (code: string) => code.replace(/^ *\/\*\*.*?\*\/\n/gms, "");
const ENTRIES = Object.entries<{ types: string; default: string }>(JSON.parse(read("package.json")).exports)
  .filter(([, { types }]) => types)
  .map(([path, files]) => ({ entry: `backtag${path.slice(1)}`, ...files }));

interface Declaration {
  /** As it is known where it was looked up, which `as` may have changed from `declaredAs`. */
  name: string;
  declaredAs: string;
  file: string;
  kind: string;
  hasDoc: boolean;
  /** Without comments and private members. */
  code: string;
}

/** The names that a declaration file takes from others, each with that file and its name there. */
function borrowed(file: string, keyword: string): [name: string, file: string, original: string][] {
  const statements = read(file).matchAll(new RegExp(`^(?:${keyword})(?: type)? \\{([^}]*)\\} from "(.*)\\.js"`, "gm"));
  return [...statements].flatMap(([, names, from]) =>
    [...names.matchAll(/(?:(\w+) as )?(\w+)(?=\s*(,|$))/g)].map(([, original, name]): [string, string, string] => [
      name,
      join(dirname(file), `${from}.d.ts`),
      original ?? name,
    ]),
  );
}

/** What a name means in a declaration file, or undefined if it is one of JavaScript's own. */
function find(name: string, file: string): Declaration | undefined {
  const head = `(?:export )?(?:declare )?(?:abstract )?(class|interface|type|function|const) ${name}\\b`;
  const match = new RegExp(`^( ?\\*/\\n|/\\*\\*.*\\n)?(${head}.*\\n(?:[ }].*\\n)*)`, "m").exec(read(file));
  if (match) {
    const code = withoutComments(match[2]).replace(/^ +private .*\n/gm, "");
    return { name, declaredAs: name, file, kind: match[3], hasDoc: match[1] !== undefined, code };
  }
  const origin = borrowed(file, "import|export").find(([other]) => other === name);
  const found = origin && find(origin[2], origin[1]);
  return found && { ...found, name };
}

function exportsOf(types: string): Declaration[] {
  const own = [...read(types).matchAll(/^export (?:declare )?\w+ (\w+)/gm)].map(([, name]) => name);
  const names = [...own, ...borrowed(types, "export").map(([name]) => name)];
  return names.map((name) => find(name, join(types)) ?? expect.fail(`${name} is not declared in ${types}`));
}

const exported = ENTRIES.flatMap(({ entry, types }) => exportsOf(types).map((one) => ({ entry, ...one })));

test.each(ENTRIES)("$entry has the very values that its types declare", async ({ entry, types, default: script }) => {
  const typesOnly =
    read(types)
      .match(/export type \{[^}]*|type \w+( as \w+)?/g)
      ?.join(" ")
      .split(/\W+/) ?? [];
  const values = exported.filter(
    (one) => one.entry === entry && one.kind !== "interface" && !typesOnly.includes(one.name),
  );
  const module = await import(pathToFileURL(resolve(script)).href);
  expect(Object.keys(module).sort()).toEqual(values.map(({ name }) => name).sort());
});

test("every export has a doc comment", () => {
  expect(exported.filter(({ hasDoc }) => !hasDoc).map(({ entry, name }) => `${entry} ${name}`)).toEqual([]);
});

test("every type in a public signature can be imported", () => {
  const isExported = ({ declaredAs, file }: Declaration) =>
    exported.some((one) => one.declaredAs === declaredAs && one.file === file);
  const hidden = exported.flatMap(({ name, file, code }) => {
    const mentioned = [...new Set(code.replace(/^export (declare )?class .*/, "").match(/\b[A-Z]\w+/g))].flatMap(
      (word) => find(word, file) ?? [],
    );
    return mentioned.filter((one) => one.kind !== "const" && !isExported(one)).map((one) => `${one.name} in ${name}`);
  });
  expect(hidden).toEqual([]);
});
