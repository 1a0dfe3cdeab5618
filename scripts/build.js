// Builds dist/: the kernels, the type declarations, the libraries and the command.
// `--quick` leaves out the type check and the declarations.
import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import asc from "assemblyscript/asc";
import { build } from "esbuild";

const LIBRARIES = ["autograd", "lstm", "crf", "ner"];

async function buildKernels() {
  const flags = ["-O3", "--noAssert", "--debug", "--enable", "simd", "--runtime", "stub", "--outFile", "kernels.wasm"];
  let binary;
  const { error, stderr } = await asc.main(["packages/autograd/assembly/index.ts", ...flags], {
    writeFile: (_, contents) => {
      binary = contents;
    },
  });
  if (error) throw new Error(`the kernels did not compile:\n${stderr}`);
  const source = `export const KERNELS_BASE64: string = "${Buffer.from(binary).toString("base64")}";\n`;
  writeFileSync("packages/autograd/src/kernels/binary.generated.ts", source);
}

function buildDeclarations() {
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-b"], { stdio: "inherit" });
  for (const name of LIBRARIES) {
    for (const file of readdirSync(join("build", name), { recursive: true })) {
      if (!file.endsWith(".d.ts")) continue;
      const target = join("dist/types", name, file);
      // The workspaces are private, so an installed package can reach them only by relative paths.
      const toRelative = (_, workspace, entry = "/index") =>
        `"${relative(dirname(target), "dist/types").replaceAll("\\", "/")}/${workspace}${entry}.js"`;
      const text = readFileSync(join("build", name, file), "utf8");
      mkdirSync(dirname(target), { recursive: true });
      writeFileSync(target, text.replace(/"@backtag\/(\w+)(\/\w+)?"/g, toRelative));
    }
  }
}

async function buildLibraries() {
  await build({
    entryPoints: Object.fromEntries(LIBRARIES.map((name) => [name, `packages/${name}/src/index.ts`])),
    outdir: "dist",
    chunkNames: "chunks/[hash]",
    bundle: true,
    // Shared chunks, so that every entry point has the same Tensor class.
    splitting: true,
    format: "esm",
    target: "es2023",
  });
}

async function buildCommand() {
  await build({
    entryPoints: { backtag: "packages/cli/src/main.ts", "command/thread": "packages/cli/src/thread.ts" },
    outdir: "dist",
    chunkNames: "command/[name]-[hash]",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20",
    // Bundled CommonJS dependencies call require() for Node's own modules.
    banner: { js: 'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);' },
  });
  chmodSync("dist/backtag.js", 0o755);
}

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
rmSync("dist", { recursive: true, force: true });
await buildKernels();
if (!process.argv.includes("--quick")) buildDeclarations();
await buildLibraries();
await buildCommand();
