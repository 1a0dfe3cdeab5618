// Gradient descent on the scores of one sentence, under the variations that part 4 offers.
import { grad, noGrad, Sgd, sub } from "@backtag/autograd";
import { ALL_PATHS, BEST_PATH, Crf, Memm } from "@backtag/crf";
import { traceForward } from "@backtag/crf/internal";
import { type Example, load, type Scored, unbatch } from "../example/example.js";

/** What the reader can switch. */
export interface Variant {
  kind: "crf" | "max" | "memm";
  frozen: boolean;
  rules: boolean;
}

/** The loss as the scores now stand, and where its gradient goes. Each parameter's own is in its `grad`. */
export interface Descent extends Scored {
  variant: Variant;
  loss: number;
  /** The gold path's probability before the first step, and after each. */
  probabilities: number[];
  /** `[word][tag]`: the gradient that reaches `previous`. */
  marginals: number[][];
  /** `[word − 1][from][to]`: the gradient that reaches `scores`. */
  pairs: number[][][];
}

/** The start of a descent, or why the rules allow none. */
export function beginDescent(example: Example, variant: Variant): Descent | string {
  const { kind, frozen, rules } = variant;
  const scored = load(example, { frozen, scheme: rules ? "bio" : undefined }, kind === "memm" ? Memm : Crf);
  return brokenRule(scored) ?? measure({ ...scored, variant }, []);
}

/** Where the gold path first makes a forbidden move, if it does. BIO lets any tag end a sentence. */
function brokenRule({ crf, example: { words, tags, gold } }: Scored): string | undefined {
  const moves = crf.toTable();
  const START = tags.length;
  const t = gold.findIndex((tag, t) => moves[gold[t - 1] ?? START][tag] === -Infinity);
  if (t < 0) return undefined;
  const move = t === 0 ? "begin a sentence" : `follow ${tags[gold[t - 1]]}`;
  return `The gold path breaks the rules at word ${t + 1}, “${words[t]}”: ${tags[gold[t]]} may not ${move}.`;
}

/** Takes a step. The emissions are parameters here, since no network makes them. */
export function descend(descent: Descent, rate: number): Descent {
  const optimizer = new Sgd([descent.emissions, ...descent.crf.parameters()], { lr: rate });
  optimizer.step();
  optimizer.zeroGrad();
  return measure(descent, descent.probabilities);
}

function measure(model: Scored & Pick<Descent, "variant">, earlier: number[]): Descent {
  const { crf, emissions, example, variant } = model;
  const semiring = variant.kind === "max" ? BEST_PATH : ALL_PATHS;
  const { table, scoreTables, total } = traceForward(crf.chain(emissions), semiring);
  const loss = sub(total, crf.score(emissions, [example.gold]));
  loss.backward();
  return {
    ...model,
    loss: loss.item(),
    probabilities: [...earlier, Math.exp(-noGrad(() => crf.loss(emissions, [example.gold]).item()))],
    marginals: grad(total, table).map((gradient) => unbatch<number[]>(gradient)),
    pairs: grad(total, scoreTables).map((gradient) => unbatch(gradient)),
  };
}
