// Writes the stored models that fixtures.test.ts opens: `npm run fixtures`, from the repository's root.
// They stand for the files that users already have. When the format changes, add a folder and keep the old ones.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { readSafetensors } from "@backtag/autograd/internal";
import type { Tagger } from "../src/index.js";
import { takesVectors } from "../src/internal.js";
import { ALL_KINDS, CORPUS, trainTiny, UNSEEN, vectorsOf, watch } from "./tiny.js";
import { tinyTransformer } from "./tiny-transformer.js";

const TEXTS = ["Ines flew to New York in 1984.", "We met Zoë in Quito", "Oslo wakes"];
const vectors = vectorsOf({ ines: [1, 0], zoë: [1, 0.1], oslo: [0, 1], quito: [0.1, 1] });
const files = new Map<string, Uint8Array>();

function readingsOf(tagger: Tagger) {
  return tagger.tagAll(TEXTS, { nBest: 2 }).map(({ nBest }) => nBest);
}

const models: Record<string, unknown> = {};
for (const model of ALL_KINDS) {
  const tagger = await trainTiny({
    model,
    epochs: 10,
    hiddenSize: 4,
    names:
      model === "pooled"
        ? [
            { text: "Quito", type: "LOC" },
            { text: "Oslo", type: "LOC" },
          ]
        : undefined,
    vectors: takesVectors(model) ? vectors : undefined,
  });
  files.set(`${model}.safetensors`, tagger.save());
  models[model] = readingsOf(tagger);
}

const withTransformer = await trainTiny({ pretrained: await tinyTransformer("roberta"), epochs: 10, hiddenSize: 4 });
files.set("pretrained.safetensors", withTransformer.save());
models.pretrained = readingsOf(withTransformer);

const { tagger, checkpoints } = await watch({ model: "pooled", epochs: 4, hiddenSize: 4, dev: UNSEEN });
files.set("checkpoint.safetensors", checkpoints[4]);
const checkpoint = { train: CORPUS, dev: UNSEEN, epochs: 4, readings: readingsOf(tagger) };

const folder = `packages/toolkit/test/fixtures/version-${readSafetensors(tagger.save()).metadata.version}`;
rmSync(folder, { recursive: true, force: true });
mkdirSync(folder, { recursive: true });
for (const [name, bytes] of files) writeFileSync(`${folder}/${name}`, bytes);
writeFileSync(`${folder}/expected.json`, `${JSON.stringify({ texts: TEXTS, models, checkpoint })}\n`);
console.log(`Wrote ${files.size} files and expected.json to ${folder}.`);
