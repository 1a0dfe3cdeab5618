import { sub, type Tensor } from "@backtag/autograd";
import type { Chain } from "./chain.js";
import { forwardAlgorithm, forwardOrFail } from "./forward.js";
import { addCost, type Cost, type Labels, restrict } from "./labels.js";
import { describeBrokenRule, type Path, pathScore } from "./score.js";
import { ALL_PATHS } from "./semiring.js";

/** `[batch]`: −log P(gold) = log Z − score(gold). It is made of ops, so autograd derives its backward pass. */
export function negativeLogLikelihood(chain: Chain, gold: Labels, cost?: Cost): Tensor {
  const goldScore = scoreOfGold(chain, gold).named("gold score");
  const logZ = forwardAlgorithm(cost ? addCost(chain, gold, cost) : chain).total;
  return sub(logZ, goldScore);
}

function scoreOfGold(chain: Chain, gold: Labels): Tensor {
  // Partial labels leave many gold paths. Their summed score is the log Z of the chain that is restricted to them.
  if (!arePaths(gold)) return forwardOrFail(restrict(chain, gold), ALL_PATHS, "path that agrees with gold").total;

  const score = pathScore(chain, gold);
  const illegal = score.data.indexOf(-Infinity);
  if (illegal < 0) return score;
  const cause = describeBrokenRule(chain, gold[illegal], illegal);
  throw new Error(`CRF: the gold path of sentence ${illegal} is illegal: ${cause}`);
}

/** Whether every label is a single tag, so that each sentence has exactly one path. */
export function arePaths(labels: Labels): labels is readonly Path[] {
  return labels.every((sentence) => sentence.every((label) => typeof label === "number"));
}
