// Follows one sentence's gradient from the CRF back into the LSTMs, on the plain backend, where each step is a node.
import { backwardSteps, grad, mul, Random, type Tensor, tensor, unsqueeze, withBackend } from "@backtag/autograd";
import { type Sentence, spansToTags, type Tagger } from "@backtag/toolkit";
import { unbatch } from "../example/example.js";

/** Each list has an entry for each word. Gradients are given by their lengths. */
export interface Probe {
  gold: string[];
  goldMarginals: number[];
  emissions: number[];
  /** At the gates of the LSTM that reads from left to right, and of the other one if there is one. */
  rightward?: number[];
  leftward?: number[];
}

const TAGGING = { training: false, random: new Random(0) };
const lengthOf = (numbers: Iterable<number>): number => Math.sqrt([...numbers].reduce((sum, x) => sum + x * x, 0));

/** With `only`, the LSTMs get nothing but the gradient of that word's emissions. */
export function probe({ model }: Tagger, sentence: Sentence, only?: number): Probe {
  const { length } = sentence.tokens;
  const [{ encoder, crf }] = model.members;
  const gold = spansToTags(sentence.spans, length, "bioes");
  const path = gold.map((tag) => model.tags.indexOf(tag));
  const emissions = withBackend("plain", () => unsqueeze(encoder.forward(encoder.encode?.([sentence]), TAGGING), 0));
  const [gradient] = grad(crf.loss(emissions, [path]), [emissions]); // [1, time, tags]
  const marginals = unbatch(crf.marginals(emissions.detach()));
  const result = {
    gold,
    goldMarginals: path.map((tag, t) => marginals[t][tag]),
    emissions: unbatch(gradient).map(lengthOf),
  };

  const weights = encoder.namedParameters();
  if (!weights.has("lstm.weight_hh_l0")) return result;
  const isTwoWay = weights.has("lstm.weight_hh_l0_reverse");
  const isSent = tensor(gold.map((_, t) => [only === undefined || t === only ? 1 : 0])); // [time, 1]
  const steps = lastSteps(emissions, mul(gradient, isSent), (isTwoWay ? 2 : 1) * length);
  const leftward = isTwoWay ? steps.slice(length).reverse() : undefined;
  return { ...result, rightward: steps.slice(0, length), leftward };
}

/** The gradient at the last `count` LSTM steps to have run, in the order that they ran. Those are the top layer's. */
function lastSteps(output: Tensor, gradOutput: Tensor, count: number): number[] {
  const lengths: number[] = [];
  for (const { node, gradient } of backwardSteps(output, { gradOutput })) {
    if (node.label === "gates" && lengths.push(lengthOf(gradient.data)) === count) break;
  }
  return lengths.reverse();
}
