// Fine-tuning: the CRF's gradient flows into a transformer's top block. See docs/transformer.md.
// `node examples/fine-tune.js FOLDER` takes a checkpoint, such as a copy of distilbert/distilroberta-base.
// Without FOLDER it takes a tiny checkpoint with random weights, which runs at once but is too small to find entities.
import { openAsBlob, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import * as ag from "backtag/autograd";
import { Crf } from "backtag/crf";
import { parseCorpus, score, spansToTags, tagsToSpans } from "backtag/ner"; // only to read and to score
import { loadTransformer, PieceTokenizer, tokenVectors } from "backtag/transformer";

const folder = process.argv[2] ?? fileURLToPath(new URL("data/tiny-bert", import.meta.url));
const readJson = (name) => JSON.parse(readFileSync(join(folder, name), "utf8"));
const tokenizer = new PieceTokenizer(readJson("tokenizer.json"), readJson("tokenizer_config.json"));
const transformer = await loadTransformer(readJson("config.json"), await openAsBlob(join(folder, "model.safetensors")));

// Everything below the top block is frozen, so no graph is recorded there.
const top = transformer.blocks.at(-1).parameters();
for (const weight of transformer.parameters()) weight.requiresGrad = top.includes(weight);

const random = new ag.Random(1);
const corpus = random.shuffle(parseCorpus(readFileSync(new URL("data/english.conll", import.meta.url))).sentences);
const [sentences, dev] = [corpus.slice(0, 96), corpus.slice(96, 146)];
const types = new Set(sentences.flatMap(({ spans }) => spans.map(({ type }) => type)));
const tags = ["O", ...[...types].flatMap((type) => [`B-${type}`, `I-${type}`])];

const output = new ag.Linear({ inFeatures: transformer.config.width, outFeatures: tags.length, random });
const crf = new Crf({ tags, scheme: "bio" });
// Pretrained weights take small steps, so that they keep what they know.
const optimizers = [
  new ag.AdamW(top, { lr: 0.0001 }),
  new ag.Adam([...output.parameters(), ...crf.parameters()], { lr: 0.01 }),
];

const tokensOf = (batch) => batch.map(({ tokens }) => tokens);
const lengthsOf = (batch) => batch.map(({ tokens }) => tokens.length);

/** A score for each tag at each token: [batch, time, tags]. */
function emissionsOf(batch) {
  const lengths = lengthsOf(batch);
  const time = Math.max(...lengths);
  const scores = output.forward(tokenVectors(transformer, tokenizer, tokensOf(batch))); // [tokens, tags]
  return ag.stack(ag.split(scores, lengths).map((rows, i) => ag.pad(rows, [0, 0, 0, time - lengths[i]])));
}

function lossOf(batch) {
  const goldTags = batch.map(({ tokens, spans }) => spansToTags(spans, tokens.length, "bio"));
  const gold = goldTags.map((names) => names.map((name) => tags.indexOf(name)));
  return crf.loss(emissionsOf(batch), gold, lengthsOf(batch), { reduction: "mean" });
}

function trainingStep(batch) {
  for (const optimizer of optimizers) optimizer.zeroGrad();
  lossOf(batch).backward();
  for (const optimizer of optimizers) optimizer.step();
}

function predict(batch) {
  const best = ag.noGrad(() => crf.decode(emissionsOf(batch), lengthsOf(batch)));
  return best.map(({ path }) => ({ spans: tagsToSpans(path.map((tag) => tags[tag])) }));
}

lossOf(sentences.slice(0, 8)).backward();
for (const [i, block] of transformer.blocks.entries()) {
  const { grad } = block.namedParameters().get("attention.query.weight");
  const size = grad && ag.sqrt(ag.sum(ag.pow(grad, 2))).item();
  console.log(`block ${i + 1}: ${grad ? `the gradient of its query weights has length ${size.toFixed(2)}` : "frozen"}`);
}

for (let epoch = 1; epoch <= 3; epoch++) {
  random.shuffle(sentences);
  for (let i = 0; i < sentences.length; i += 8) {
    // The two wrappers are only for speed: memory that each step uses again, and 16-bit products.
    ag.withArena(() => ag.withRounding(() => trainingStep(sentences.slice(i, i + 8))));
  }
  console.log(`epoch ${epoch}: dev F1 ${score(dev, predict(dev)).f1.toFixed(1)}`);
}

// Output:
// block 1: frozen
// block 2: frozen
// block 3: the gradient of its query weights has length ...
// epoch 1: dev F1 ...
// epoch 2: dev F1 ...
// epoch 3: dev F1 ...
