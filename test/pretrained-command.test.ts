// A model with a transformer, through the built command, the library in Node, and a page.
import { once } from "node:events";
import { readdirSync, symlinkSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { build as buildWithVite, type Rolldown } from "vite";
import { afterEach, beforeAll, expect, test, vi } from "vitest";
import { CHECKPOINT, sendHalf, startHub } from "../packages/cli/test/hub.js";
import { chromiumPath, launchChromium } from "../scripts/chromium.js";
import { sample, scratch, TINY } from "./command.js";

const SENTENCE = "Maria Lindgren flew to London.";
const TRAIN = `train train ${TINY} --epochs 6 --batch-size 4 --lr 0.03`;
const { folder, ok, json, records, fails, read, path, write, start, run, exists } = scratch({
  train: sample(0, 40),
  "node_modules/.keep": "",
  "page.js": `import "backtag/pretrained";
    import { Tagger } from "backtag/ner";
    globalThis.tag = (bytes, text) => Tagger.load(Uint8Array.from(bytes)).tag(text).entities;`,
});
let entities: { confidence: number }[];
const alike = () => entities.map((entity) => ({ ...entity, confidence: expect.closeTo(entity.confidence, 3) }));

beforeAll(() => {
  symlinkSync(CHECKPOINT, path("tiny"), "junction");
  symlinkSync(process.cwd(), path("node_modules/backtag"), "junction");
  expect(ok(`${TRAIN} --pretrained tiny --out model --threads 1`).stderr).toContain("Encoding the sentences");
  entities = records("tag model", SENTENCE)[0].entities;
  expect(entities.length).toBeGreaterThan(0);
});
afterEach(() => vi.unstubAllEnvs());

async function useHub(answers?: Parameters<typeof startHub>[0]) {
  const hub = await startHub(answers);
  vi.stubEnv("HF_ENDPOINT", hub.endpoint);
  vi.stubEnv("HF_TOKEN", "");
  for (const name of ["XDG_CACHE_HOME", "HOME", "LOCALAPPDATA"]) vi.stubEnv(name, path("home"));
  return hub;
}

function watch(args: string) {
  const child = start(args);
  const seen = { stderr: "" };
  child.stderr.on("data", (data) => (seen.stderr += data));
  return { child, seen, status: once(child, "close").then(([status]) => status) };
}

test("two threads train the same model, and give the same tags in the same order", () => {
  write("again", read("model"));
  ok(`${TRAIN} --pretrained tiny --out again --threads 2`);
  expect(read("again").equals(read("model"))).toBe(true);
  const [one, two] = [1, 2].map((threads) => records(`tag model train --input conll --threads ${threads}`));
  expect(one.map(({ text }) => text.split(" ")[0])).toEqual(sample(0, 40).match(/(?<=^|\n\n)\S+/g));
  expect(two).toEqual(one);
});

test("eval, suggest, inspect, --from and crossval work", () => {
  expect(json("eval model train --threads 2").f1).toBeGreaterThan(30);
  expect(records("suggest model --count 1 --threads 2", SENTENCE)).toMatchObject([{ entities: alike() }]);
  ok("train train --from model --out later --epochs 1");
  expect(json("inspect later").pretrained).toMatchObject({ name: "tiny" });
  const { stderr } = ok(`crossval train --pretrained tiny ${TINY} --epochs 1 --folds 2 --no-curve --threads 2`);
  expect(stderr.match(/Encoding the sentences/g)).toHaveLength(1);
  fails("train train --pretrained ./tyny --out never", /there is no folder ".\/tyny"/);
});

test("Ctrl-C stops a download and leaves none of it; the next run fetches it, and the third is offline", async () => {
  const hub = await useHub({ "model.safetensors": sendHalf });
  const args = `train train ${TINY} --epochs 1 --pretrained owner/tiny --out fetched`;
  const stopped = watch(args);
  await vi.waitUntil(() => stopped.seen.stderr.includes("Fetching model.safetensors"), 60_000);
  stopped.child.kill("SIGINT");
  expect([await stopped.status, exists("fetched")]).toEqual([130, false]);
  expect(readdirSync(path("home"), { recursive: true }).join()).not.toContain("model.safetensors");

  delete hub.answers["model.safetensors"];
  const whole = watch(args);
  expect(await whole.status, whole.seen.stderr).toBe(0);
  expect(whole.seen.stderr).toContain(`Downloading owner/tiny to ${path("home")}`);
  hub.stop();
  expect(ok(args).stderr).not.toContain("Downloading");
});

test("in Node, backtag/ner alone opens such a model and trains one from a name", () => {
  write(
    "program.mjs",
    `import { readFileSync } from "node:fs";
    import { parseCorpus, Tagger, train } from "backtag/ner";
    const { entities } = Tagger.load(readFileSync("model")).tag("${SENTENCE}");
    const { types } = await train(parseCorpus(readFileSync("train")).sentences, { pretrained: "tiny", epochs: 1 });
    console.log(JSON.stringify({ entities, types }));`,
  );
  const { stdout, stderr } = run("program.mjs", undefined, []);
  expect(stderr).toBe("");
  expect(JSON.parse(stdout)).toEqual({ entities: alike(), types: ["LOC", "ORG", "PER"] });
});

const BUNDLERS = {
  async esbuild() {
    const { outputFiles } = await build({ entryPoints: [path("page.js")], bundle: true, minify: true, write: false });
    return outputFiles[0].text;
  },
  async Vite() {
    const { output } = (await buildWithVite({
      root: folder,
      logLevel: "silent",
      resolve: { preserveSymlinks: true },
      build: { write: false, rolldownOptions: { input: path("page.js") } },
    })) as Rolldown.RolldownOutput;
    return output[0].code;
  },
};

test("a page that imports backtag/pretrained tags in Chromium as the command does", async ({ skip }) => {
  if (!chromiumPath && !process.env.BACKTAG_REQUIRE_CHROMIUM) skip("Chromium is not on PATH");
  write("index.html", '<!doctype html><meta charset="utf-8"><script src="bundle.js"></script>');
  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    for (const [name, bundle] of Object.entries(BUNDLERS)) {
      write("bundle.js", await bundle());
      await page.goto(pathToFileURL(path("index.html")).href);
      expect(await page.evaluate(`tag([${read("model").join()}], "${SENTENCE}")`), name).toEqual(alike());
    }
  } finally {
    await browser.close();
  }
});
