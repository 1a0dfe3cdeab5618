// Builds backtag, bundles the benchmarks into build/benchmarks, and runs one: `node packages/bench/run.js NAME [FLAGS]`.
// Without a name it only builds.
import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const BENCHMARKS = [
  "speed",
  "ops",
  "scaling",
  "accuracy",
  "documents",
  "names",
  "suspects",
  "suggest",
  "label",
  "types",
  "vectors",
  "pytorch",
  "weights",
  "pretrained",
];
const root = fileURLToPath(new URL("../..", import.meta.url));
const [name, ...flags] = process.argv.slice(2);
if (name !== undefined && !BENCHMARKS.includes(name)) {
  console.error(`there is no benchmark called "${name}"; there are ${BENCHMARKS.join(", ")}`);
  process.exit(1);
}

execFileSync(process.execPath, [join(root, "scripts/build.js"), "--quick", "--names"], { stdio: "inherit" });
await build({
  absWorkingDir: root,
  entryPoints: [...BENCHMARKS.map((name) => `packages/bench/src/${name}.ts`), "packages/bench/src/jobs/*.ts"],
  outdir: "build/benchmarks",
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20",
  banner: { js: 'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);' },
});
if (name !== undefined) {
  const script = join(root, "build/benchmarks", `${name}.js`);
  process.exitCode = spawnSync(process.execPath, [script, ...flags], { stdio: "inherit" }).status ?? 1;
}
