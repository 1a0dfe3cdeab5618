// Probabilities as gradients. A score is added once each time a path uses it, so ∂log Z/∂score is its expected
// number of uses. Backpropagation through the forward algorithm is therefore the forward-backward algorithm.
import {
  broadcastTo,
  concat,
  enableGrad,
  grad,
  mul,
  noGrad,
  stack,
  sub,
  sum,
  type Tensor,
  unsqueeze,
  unstack,
  zeros,
} from "@backtag/autograd";
import { isRecorded, watch, zeroIfForbidden } from "@backtag/autograd/internal";
import { type Chain, isPerEdge } from "./chain.js";
import { forwardOrFail } from "./forward.js";

const SCORES = ["emissions", "transitions", "start", "end"] as const;
type ScoreName = (typeof SCORES)[number];

/**
 * Runs the forward algorithm and differentiates log Z with respect to the scores that are named. It works under
 * `noGrad` and on frozen scores. Outside `noGrad`, the gradients can themselves be differentiated.
 */
function differentiate(chain: Chain, names: readonly ScoreName[]): { logZ: Tensor; gradients: Tensor[] } {
  const createGraph = isRecorded(SCORES.map((name) => chain[name]));
  const maybeDetach = (x: Tensor): Tensor => (createGraph ? x : x.detach());
  return enableGrad(() => {
    const watched = { ...chain };
    for (const name of SCORES) watched[name] = maybeDetach(chain[name]);
    for (const name of names) watched[name] = watch(watched[name]);
    const { total } = forwardOrFail(watched);
    const gradients = grad(
      sum(total),
      names.map((name) => watched[name]),
      { createGraph },
    );
    return { logZ: maybeDetach(total), gradients: gradients.map(maybeDetach) };
  });
}

/** `[batch, time, tags]`: P(yₜ = k), which is ∂log Z/∂emissions[t][k]. It is 0 in the padding. */
export function tokenMarginals(chain: Chain): Tensor {
  return differentiate(chain, ["emissions"]).gradients[0];
}

/** `[batch, time − 1, from, to]`: P(yₜ = i and yₜ₊₁ = j), which is ∂log Z/∂transitions with a table for each edge. */
export function pairMarginals(chain: Chain): Tensor {
  const [batch, time, tags] = chain.emissions.shape;
  const transitions = broadcastTo(chain.transitions, [batch, time - 1, tags, tags]);
  return differentiate({ ...chain, transitions }, ["transitions"]).gradients[0];
}

/** `[batch]`: −Σ P(y)·log P(y) over all paths, which is log Z minus the expected score of a path. */
export function entropy(chain: Chain): Tensor {
  noGrad(() => forwardOrFail(chain)); // checked as a batch, so that an error gives the sentence's index
  // One sentence at a time, since the gradient of shared transitions would be summed over a batch.
  const bySentence = (x: Tensor): Tensor[] => unstack(unsqueeze(x, 1));
  const edges = isPerEdge(chain.transitions) ? bySentence(chain.transitions) : [];
  const entropies = bySentence(chain.emissions).map((emissions, i) => {
    const sentence = { ...chain, emissions, transitions: edges[i] ?? chain.transitions, lengths: [chain.lengths[i]] };
    const { logZ, gradients: expectedCounts } = differentiate(sentence, SCORES);
    // A forbidden score is never used, but 0 · -Infinity would be NaN.
    const expectedScores = SCORES.map((name, kind) => sum(mul(expectedCounts[kind], zeroIfForbidden(sentence[name]))));
    return sub(logZ, sum(stack(expectedScores)));
  });
  return entropies.length > 0 ? concat(entropies) : zeros([0], { dtype: "float64" });
}
