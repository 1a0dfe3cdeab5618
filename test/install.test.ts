// Installs the package as a user would. It works from a copy of the source, since other tests are using dist/.
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";

const TIMEOUT = 900_000;
const folder = mkdtempSync(join(tmpdir(), "backtag-install-"));
const source = join(folder, "source");
afterAll(() => rmSync(folder, { recursive: true, force: true }));

// What npm and git set for this run would point the inner ones back at this checkout.
const inherited = Object.entries(process.env).filter(
  ([name]) => !/^(npm_(package|lifecycle|config_local_prefix)|git_(dir|index|work)|node_env$)/i.test(name),
);
const env = {
  ...Object.fromEntries(inherited),
  npm_config_prefer_offline: "true",
  npm_config_audit: "false",
  NODE_EXTRA_CA_CERTS: process.env.CA_CERTS_FOR_NPM,
};

function sh(command: string, cwd: string): string {
  const { status, stdout, stderr } = spawnSync(command, { cwd, env, shell: true, encoding: "utf8" });
  expect(status, `${command}\n${stdout}\n${stderr}`).toBe(0);
  return stdout;
}

/** It is both JavaScript and TypeScript, so that one text is run and type-checked. */
const PROGRAM = `
import { add, div, exp, grad, gradcheck, log, logsumexp, matmul, mul, sigmoid, sub, sum, tanh, tensor } from "backtag/autograd";
import { Crf } from "backtag/crf";
import { BiLstm, Lstm } from "backtag/lstm";
import { parseCorpus, Tagger, train } from "backtag/ner";
import "backtag/pretrained";
import "backtag/transformer";
import { startWorkers } from "backtag/workers";

const x = tensor([[1, 2], [3, 4]], { dtype: "float64", requiresGrad: true });
const y = sum(logsumexp(mul(x, x), 1));
y.backward();
const [slope] = grad(sum(div(sub(add(matmul(x, x), exp(x)), log(x)), sigmoid(tanh(x)))), [x], { createGraph: true });

const lengths = [3, 1];
const inputs = tensor([0, 1].map(() => [0, 1, 2].map(() => [1, 2, 3, 4, 5, 6, 7, 8])));
const { output } = new BiLstm({ inputSize: 8, hiddenSize: 16 }).forward(inputs, lengths);
const emissions = new Lstm({ inputSize: 32, hiddenSize: 3 }).forward(output, lengths).output;
const crf = new Crf({ tags: ["O", "B-PER", "I-PER"], scheme: "bio" });
const loss = crf.loss(emissions, [[1, 2, 0], [0]], lengths);
loss.backward();

const { sentences } = parseCorpus("Ines B-PER\\nleft O\\nPorto B-LOC\\n. O\\n\\n".repeat(40));
const workers = startWorkers(1);
const { signal } = new AbortController();
let epochs = 0;
const tagger = await train(sentences, { epochs: 10, seed: 1, signal, workers, onEpoch: ({ epoch }) => (epochs = epoch) });
await Promise.all(workers.map((worker) => worker.close()));

const download = new Blob([tagger.save()]);

// @ts-expect-error The types are real ones, and not "any".
const misuses = () => [startWorkers("1"), 0][1];
// @ts-expect-error
const more = () => new Crf({ tags: 3 });
// @ts-expect-error Internal members are not published.
const hidden = () => [x.storage][0];

console.log(JSON.stringify({
  y: y.item(),
  gradient: x.grad?.toArray(),
  slope: slope.shape,
  checked: gradcheck((x) => sum(logsumexp(mul(x, x), 1)), [x]).ok,
  output: output.shape,
  loss: loss.item(),
  paths: crf.decode(emissions, lengths).map(({ path }) => path.length),
  epochs,
  bytes: download.size,
  entities: Tagger.load(tagger.save()).tag("Ines left Porto.").entities.map(({ text, type }) => [text, type]),
}));
`;

/** Installs the package in a new project, whose folder it returns, and uses the command and the types there. */
function install(name: string, spec: string): string {
  const project = join(folder, name);
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), '{ "private": true, "type": "module" }');
  sh(`npm install "${spec}"`, project);

  const corpus = "node_modules/backtag/examples/data/english.conll";
  sh(`npx --no backtag train ${corpus} --out model --epochs 3 --threads 2`, project);
  const tagged = sh("npx --no backtag tag model node_modules/backtag/examples/data/unseen.txt", project);
  expect(JSON.parse(tagged.split("\n")[0]).entities).toContainEqual(
    expect.objectContaining({ text: "Maria Lindgren" }),
  );

  writeFileSync(join(project, "use.ts"), PROGRAM);
  const compilerOptions = {
    strict: true,
    exactOptionalPropertyTypes: true,
    noEmit: true,
    module: "nodenext",
    target: "es2022",
    types: [],
  };
  writeFileSync(join(project, "tsconfig.json"), JSON.stringify({ compilerOptions, files: ["use.ts"] }));
  sh(`node "${resolve("node_modules/typescript/bin/tsc")}" -p .`, project);
  return project;
}

function useLibraries(project: string): void {
  const example = sh("node node_modules/backtag/examples/forward.js 2>&1", project);
  expect(example).toMatch(/^Ada +previous .*log Z by the list: 6\.268\n$/s);

  const { exports } = JSON.parse(readFileSync(join(project, "node_modules/backtag/package.json"), "utf8"));
  for (const entry of Object.keys(exports).filter((entry) => ![".", "./package.json"].includes(entry))) {
    expect(PROGRAM).toContain(`"backtag${entry.slice(1)}"`);
  }
  writeFileSync(join(project, "use.js"), PROGRAM);
  const result = JSON.parse(sh("node use.js", project));
  expect(result).toMatchObject({ slope: [2, 2], checked: true, output: [2, 3, 32], paths: [3, 1] });
  expect(result.y).toBeCloseTo(Math.log(Math.exp(1) + Math.exp(4)) + Math.log(Math.exp(9) + Math.exp(16)), 9);
  expect(result.gradient[0][0]).toBeCloseTo(2 / (1 + Math.exp(3)), 9);
  expect(result.bytes).toBeGreaterThan(1000);
  expect(result.loss).toBeGreaterThan(0);
  expect(result.epochs).toBeGreaterThan(0);
  expect(result.entities.flat()).toEqual(["Ines", "PER", "Porto", "LOC"]);

  const bundle = `"${resolve("node_modules/.bin/esbuild")}" use.js --bundle --platform=node --format=esm --outfile=bundle.js`;
  expect(JSON.parse(sh(`${bundle} --external:backtag/workers && node bundle.js`, project)).entities).toEqual(
    result.entities,
  );
  expect(sh(`${bundle} && ! node bundle.js 2>&1`, project)).toContain("--external:backtag/workers");
}

beforeAll(() => {
  // Changes that are not committed yet are tested too.
  const files = sh("git ls-files -z --cached --others --exclude-standard", ".").split("\0");
  for (const file of files.filter((file) => existsSync(file))) cpSync(file, join(source, file));
  const settings = "-c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false";
  sh(`git init -q && git add -A && git ${settings} commit -q --no-verify -m copy`, source);
});

test("npm start alone installs, builds, trains and tags, and the tarball from there works", {
  timeout: TIMEOUT,
}, () => {
  sh("git clone -q source clone", folder);
  const clone = join(folder, "clone");
  const shown = sh("npm start", clone);
  expect(shown).toMatch(/\[Maria Lindgren PER [\d.]+\] flew from \[London LOC/);
  expect(sh("git status --porcelain", clone)).toBe("");

  // The clone is built already. That packing builds it is tested by the install from a git URL.
  const tarball = sh("npm pack --silent --ignore-scripts", clone).trim().split("\n").at(-1) as string;
  useLibraries(install("from-tarball", join(clone, tarball)));
});

test("it installs from a git URL", { timeout: TIMEOUT }, () => {
  install("from-git", `git+${pathToFileURL(source)}`);
});
