// The CRF loss of one long sentence, forward and backward: node --expose-gc crf.js TOKENS
import { Random, type Tensor } from "@backtag/autograd";
import { Crf } from "@backtag/crf";
import { median } from "../report.js";

const [TAGS, WARM_UPS, PASSES] = [17, 3, 9];
const length = Number(process.argv[2]);
const random = new Random(1);
const crf = new Crf({ tags: Array.from({ length: TAGS }, (_, tag) => `tag${tag}`) });
const emissions = random.normal([1, length, TAGS], 1, { requiresGrad: true });
const gold = [Array.from({ length }, () => random.int(TAGS))];

function liveMegabytes(): number {
  // The second collection waits for the buffers that the first set free.
  gc?.();
  gc?.();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return (heapUsed + arrayBuffers) / 2 ** 20;
}

function pass(): { forward: number; backward: number } {
  const began = performance.now();
  const loss = crf.loss(emissions, gold);
  const between = performance.now();
  loss.backward();
  return { forward: between - began, backward: performance.now() - between };
}

// Every length is warmed up on the same number of tokens.
for (let tokens = 0; tokens < WARM_UPS * 10_000; tokens += length) pass();
const passes = Array.from({ length: PASSES }, pass);

emissions.grad = null;
const before = liveMegabytes();
const kept: Tensor[] = [crf.loss(emissions, gold)];
const forwardMegabytes = liveMegabytes() - before;
kept[0].backward();
const backwardMegabytes = liveMegabytes() - before;
kept.pop();

const [forward, backward] = (["forward", "backward"] as const).map((way) => median(passes.map((one) => one[way])));
console.log(JSON.stringify({ forward, backward, forwardMegabytes, backwardMegabytes }));
