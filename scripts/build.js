// Builds dist/: the kernels, the type declarations, the libraries, the command, the page and the notices.
// `--quick` leaves out the type check and the declarations. `--names` keeps the kernels' names, for profiles.
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { deflateAsync } from "@gfx/zopfli";
import asc from "assemblyscript/asc";
import { build, writeNotices } from "./notices.js";
import { buildPage } from "./page.js";

/** The package behind each library that users import. */
const LIBRARIES = { autograd: "autograd", lstm: "lstm", crf: "crf", transformer: "transformer", ner: "toolkit" };

/** Compiles assembly/ into a module of TypeScript, which holds the binary deflated to keep a page small. */
async function buildKernels() {
  const flags = "-O3 --shrinkLevel 1 --noAssert --enable simd --runtime stub --outFile kernels.wasm".split(" ");
  flags.push("--importMemory", "--zeroFilledMemory", "--maximumMemory", "32768");
  flags.push("--runPasses", "reorder-locals,reorder-functions"); // so that it deflates better
  if (process.argv.includes("--names")) flags.push("--debug");
  let binary;
  const { error, stderr } = await asc.main(["packages/autograd/assembly/index.ts", ...flags], {
    writeFile: (_, contents) => {
      binary = Buffer.from(contents);
    },
  });
  if (error) throw new Error(`the kernels did not compile:\n${stderr}`);
  // Zopfli writes the same format as zlib, about 6% smaller.
  const deflated = Buffer.from(await deflateAsync(binary, { numiterations: 15 }));
  // For threads, the same module must import a shared memory. One bit says so, in the byte after the import's name.
  const memoryImport = "\x03env\x06memory\x02";
  writeFileSync(
    "packages/autograd/src/kernels/binary.generated.ts",
    `export const BINARY: string = "${deflated.toString("base64")}";\n` +
      `export const BINARY_BYTES: number = ${binary.length};\n` +
      `export const SHARED_FLAG_AT: number = ${binary.indexOf(memoryImport) + memoryImport.length};\n`,
  );
}

/** A class member, which is one line of a declaration, under a doc comment that has `@internal`. */
const INTERNAL_MEMBER = /^ +\/\*\*(?:(?!\*\/).)*@internal.*?\*\/\n +([^\n]*);\n/gms;

/** The workspaces need each other's internal members, so tsc's own `stripInternal` cannot be used. */
function withoutInternals(declarations) {
  // A class whose constructor was only left out would seem to have one without arguments.
  const replacement = (_, member) => (member.startsWith("constructor") ? "    private constructor();\n" : "");
  let published = declarations.replace(INTERNAL_MEMBER, replacement);
  // A property that is declared as a constructor's parameter has its comment only there.
  for (const [, name] of declarations.matchAll(/@internal \*\/ (\w+):/g)) {
    published = published.replace(new RegExp(`^ +readonly ${name}: .*\n`, "m"), "");
  }
  return published;
}

/** The file that an import of a workspace stands for, such as "crf/library" for "@backtag/crf". */
function moduleOf(specifier) {
  const source = createRequire(import.meta.url).resolve(specifier);
  return relative("packages", source).replaceAll("\\", "/").replace("/src/", "/").slice(0, -".ts".length);
}

function buildDeclarations() {
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-b"], { stdio: "inherit" });
  for (const name of [...Object.values(LIBRARIES), "corpus", "ner", "cli"]) {
    for (const file of name === "cli" ? ["workers.d.ts"] : readdirSync(join("build", name), { recursive: true })) {
      // tsc leaves behind the declarations of files that have been deleted.
      const source = join("packages", name, "src", file.replace(/\.d\.ts$/, ".ts"));
      if (!file.endsWith(".d.ts") || !existsSync(source)) continue;
      const target = join("dist/types", name, file);
      // The workspaces are private, so an installed package can reach them only by relative paths.
      const root = relative(dirname(target), "dist/types").replaceAll("\\", "/");
      const toRelative = (_, specifier) => `"${root}/${moduleOf(specifier)}.js"`;
      const text = withoutInternals(readFileSync(join("build", name, file), "utf8"));
      mkdirSync(dirname(target), { recursive: true });
      writeFileSync(target, text.replace(/"(@backtag\/[\w/]+)"/g, toRelative));
    }
  }
}

/** With shared chunks, so that every entry point has the same Tensor class. */
const MODULES = { outdir: "dist", bundle: true, splitting: true, format: "esm" };

/** What reading a corpus needs, and tagging does not. */
const FOR_READING = [
  "@exodus/bytes/encoding.js",
  "@zip.js/zip.js/lib/zip-core-native.js",
  "jsonc-parser/lib/esm/main.js",
  "yaml",
];

/** Tagging needs these CommonJS libraries. Built apart, they need none of the helpers that adapt such code to imports. */
const COMMON_JS = ["crc-32", "tiny-inflate"];

/** A bundler can leave out other people's code only by the file, and only where it is told that this is safe. */
async function buildApart(names) {
  const fileOf = (name) => name.replace("@", "").split("/")[0];
  const entryPoints = names.map((name) => ({ in: name, out: fileOf(name) }));
  await build({ entryPoints, outdir: "dist/vendor", bundle: true, minify: true, format: "esm", target: "es2023" });
  writeFileSync("dist/vendor/package.json", '{ "type": "module", "sideEffects": false }\n');
  // Several entries share the code that imports these, so it lies in dist/chunks.
  const resolve = ({ path }) =>
    names.includes(path) ? { path: `../vendor/${fileOf(path)}.js`, external: true } : null;
  return { name: "apart", setup: (bundler) => bundler.onResolve({ filter: /^[^.]/ }, resolve) };
}

/** Only the command shows the settings' help, so the libraries, which a page must download, leave it out. */
const withoutHelp = {
  name: "without help",
  setup: (bundler) =>
    bundler.onLoad({ filter: /toolkit.src.settings\.ts$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace(/\b(help|defaultText): (".*"|'.*'),?/g, ""),
      loader: "ts",
    })),
};

async function buildLibraries() {
  const entryPoints = Object.entries(LIBRARIES).map(([out, name]) => ({ out, in: `packages/${name}/src/index.ts` }));
  entryPoints.push({ out: "pretrained", in: "packages/toolkit/src/pretrained/index.ts" });
  // Only this entry imports Node's modules, so none of them gets into a chunk that a page loads.
  entryPoints.push({ out: "ner-node", in: "packages/cli/src/ner-node.ts" });
  const plugins = [await buildApart([...FOR_READING, ...COMMON_JS]), withoutHelp];
  await build({
    ...MODULES,
    entryPoints,
    plugins,
    external: ["node:*"],
    chunkNames: "chunks/[hash]",
    target: "es2023",
  });
}

/** Each command's code is a chunk of its own, which is loaded only when it runs. */
async function buildCommand() {
  const entryPoints = Object.entries({ backtag: "main", "command/thread": "thread", "command/workers": "workers" });
  await build({
    ...MODULES,
    entryPoints: entryPoints.map(([out, name]) => ({ out, in: `packages/cli/src/${name}.ts` })),
    // Chunks find thread.js and the page by paths from this folder.
    chunkNames: "command/[name]-[hash]",
    platform: "node",
    target: "node20",
    // CommonJS libraries `require` Node's own modules.
    banner: {
      js: 'import { createRequire as requireAt } from "node:module"; const require = requireAt(import.meta.url);',
    },
  });
  chmodSync("dist/backtag.js", 0o755);
}

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
rmSync("dist", { recursive: true, force: true });
await buildKernels();
if (!process.argv.includes("--quick")) buildDeclarations();
await buildLibraries();
await buildCommand();
await buildPage();
writeNotices("dist/THIRD-PARTY-NOTICES.txt");
