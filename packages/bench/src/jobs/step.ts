// One training step at a fixed shape, through the public API: the twin of `torch_peer.py step`.
// To profile it: node --cpu-prof build/benchmarks/jobs/step.js --batch 1
import { parseArgs } from "node:util";
import { Adam, Embedding, Linear, Random } from "@backtag/autograd";
import { Crf } from "@backtag/crf";
import { BiLstm } from "@backtag/lstm";
import { medianSeconds } from "../report.js";

const DEFAULTS = { batch: 32, length: 16, tags: 17, hidden: 100, vocabulary: 20_000, seconds: 3 };
const options = Object.fromEntries(
  Object.entries(DEFAULTS).map(([name, value]) => [name, { type: "string" as const, default: String(value) }]),
);
const given = Object.entries(parseArgs({ options }).values).map(([name, text]) => [name, Number(text)]);
const { batch, length, tags, hidden, vocabulary, seconds } = Object.fromEntries(given) as typeof DEFAULTS;

const random = new Random(1);
const draw = (limit: number): number[][] =>
  Array.from({ length: batch }, () => Array.from({ length }, () => random.int(limit)));
const [words, gold] = [draw(vocabulary), draw(tags)];

const embedding = new Embedding({ numEmbeddings: vocabulary, embeddingDim: 100 });
const lstm = new BiLstm({ inputSize: 100, hiddenSize: hidden });
const output = new Linear({ inFeatures: 2 * hidden, outFeatures: tags });
const crf = new Crf({ tags: Array.from({ length: tags }, (_, tag) => `tag${tag}`) });
const adam = new Adam([embedding, lstm, output, crf].flatMap((layer) => layer.parameters()));
const losses: number[] = [];

function step(): void {
  const emissions = output.forward(lstm.forward(embedding.forward(words)).output); // [batch, length, tags]
  const loss = crf.loss(emissions, gold, undefined, { reduction: "mean" });
  adam.zeroGrad();
  loss.backward();
  adam.step();
  losses.push(loss.item());
}

const stepSeconds = medianSeconds(step, seconds);
if (!(losses[losses.length - 1] < losses[0])) throw new Error(`the loss did not fall from ${losses[0]}`);
console.log(JSON.stringify({ tokensPerSecond: (batch * length) / stepSeconds, stepSeconds, steps: losses.length }));
