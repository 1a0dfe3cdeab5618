// A trainer of your own: a BiLSTM-CRF on a real corpus, from the framework's parts. See docs/guide/10-tagger.md.
import { readFileSync } from "node:fs";
import * as ag from "backtag/autograd";
import { Crf, shapeOf } from "backtag/crf";
import { BiLstm } from "backtag/lstm";
import { parseCorpus, score, spansToTags, tagsToSpans } from "backtag/ner"; // only to read and to score

const { sentences } = parseCorpus(readFileSync(new URL("data/english.conll", import.meta.url)));
const random = new ag.Random(1);
const dev = random.shuffle(sentences).splice(0, 100);

/** Numbers the training set's tokens by their keys, from 1. The id 0 is for an unknown key. */
function vocabulary(keyOf) {
  const keys = new Set(sentences.flatMap(({ tokens }) => tokens.map(keyOf)));
  const ids = new Map([...keys].map((key, i) => [key, i + 1]));
  return { size: keys.size + 1, idOf: (token) => ids.get(keyOf(token)) ?? 0 };
}
const words = vocabulary((token) => token.toLowerCase());
const shapes = vocabulary((token) => shapeOf(token));
const types = new Set(sentences.flatMap(({ spans }) => spans.map(({ type }) => type)));
const tags = ["O", ...[...types].flatMap((type) => [..."BIES"].map((prefix) => `${prefix}-${type}`))];

const word = new ag.Embedding({ numEmbeddings: words.size, embeddingDim: 64, random });
const shape = new ag.Embedding({ numEmbeddings: shapes.size, embeddingDim: 8, random });
const lstm = new BiLstm({ inputSize: 72, hiddenSize: 100, random });
const output = new ag.Linear({ inFeatures: 200, outFeatures: tags.length, random });
const crf = new Crf({ tags, scheme: "bioes" });
const parameters = [word, shape, lstm, output, crf].flatMap((layer) => layer.parameters());
const optimizer = new ag.Adam(parameters, { lr: 0.01 });

const lengthsOf = (batch) => batch.map(({ tokens }) => tokens.length);

/** A score for each tag at each token: [batch, time, tags]. */
function emissionsOf(batch, training) {
  const lengths = lengthsOf(batch);
  const time = Math.max(...lengths);
  const padded = (idOf) => batch.map(({ tokens }) => tokens.map(idOf).concat(Array(time - tokens.length).fill(0)));
  const drop = (x) => ag.dropout(x, 0.5, { training, random });
  // Hiding a word now and then teaches the network what to do with unknown words.
  const wordIds = padded((token) => (training && random.next() < 0.1 ? 0 : words.idOf(token)));
  const inputs = ag.concat([word.forward(wordIds), shape.forward(padded(shapes.idOf))], 2); // [batch, time, 72]
  const states = lstm.forward(drop(inputs), lengths).output; // [batch, time, 200]
  return output.forward(drop(states));
}

/** Moves the weights against the gradient of the batch's mean loss. */
function trainingStep(batch) {
  const goldTags = batch.map(({ tokens, spans }) => spansToTags(spans, tokens.length, "bioes"));
  const gold = goldTags.map((names) => names.map((name) => tags.indexOf(name)));
  crf.loss(emissionsOf(batch, true), gold, lengthsOf(batch), { reduction: "mean" }).backward();
  ag.clipGradNorm(parameters, 5);
  optimizer.step();
  optimizer.zeroGrad();
}

/** Batches in random order. Sentences of similar length go together, so there is little padding. */
function makeBatches(size) {
  const sorted = random.shuffle(sentences).sort((a, b) => a.tokens.length - b.tokens.length);
  const count = Math.ceil(sorted.length / size);
  return random.shuffle(Array.from({ length: count }, (_, i) => sorted.slice(i * size, (i + 1) * size)));
}

function predict(batch) {
  const best = ag.noGrad(() => crf.decode(emissionsOf(batch, false), lengthsOf(batch)));
  return best.map(({ path }) => ({ spans: tagsToSpans(path.map((tag) => tags[tag])) }));
}

for (let epoch = 1; epoch <= 8; epoch++) {
  // The two wrappers are only for speed: memory that each step uses again, and 16-bit products.
  for (const batch of makeBatches(16)) ag.withArena(() => ag.withRounding(() => trainingStep(batch)));
  if (epoch % 4 === 0) console.log(`epoch ${epoch}: dev F1 ${score(dev, predict(dev)).f1.toFixed(1)}`);
}

const tokens = "Maria Lindgren flew to London .".split(" ");
for (const { type, start, end } of predict([{ tokens }])[0].spans) console.log(type, ...tokens.slice(start, end));

// Output:
// epoch 4: dev F1 ...
// epoch 8: dev F1 ...
// PER Maria Lindgren
// LOC London
