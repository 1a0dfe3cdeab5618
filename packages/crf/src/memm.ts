import {
  add,
  concat,
  logMatmulExp,
  logsumexp,
  reshape,
  slice,
  sub,
  type Tensor,
  transpose,
  unsqueeze,
  where,
  zeros,
} from "@backtag/autograd";
import { zeroIfForbidden } from "@backtag/autograd/internal";
import { type Chain, isPerEdge, type Lengths, tokenMask } from "./chain.js";
import { Crf } from "./crf.js";

/**
 * A maximum-entropy Markov model: the same scores as a CRF, but with a softmax over the next tag at every step instead
 * of one softmax over whole paths. A tag with only one allowed successor then takes it whatever the next word is, which
 * is called label bias. Each softmax's log normaliser depends only on the previous tag, so it is subtracted from that
 * tag's emission. The result is a CRF whose Z is 1, and every method of `Crf` works on it. (If rules leave a tag with
 * no successor, Z is below 1, and probabilities are conditional on reaching the end.)
 */
export class Memm extends Crf {
  /** @internal */
  override chain(given: Tensor, givenLengths?: Lengths, givenTransitions?: Tensor): Chain {
    const chain = super.chain(given, givenLengths, givenTransitions);
    const { transitions, start, end, lengths } = chain;
    const [batch, time, tags] = chain.emissions.shape;
    // The end has no softmax of its own: its scores and rules are part of the choice of the last tag.
    const isLast = tokenMask(lengths, time, (t, length) => t === length - 1);
    const emissions = add(chain.emissions, where(isLast, end, 0));

    const first = logsumexp(add(start, slice(emissions, 1, 0, 1)), 2, { keepDim: true }); // [batch, 1, 1]
    const next = stepNormalisers(slice(emissions, 1, 1), transitions); // [batch, time − 1, from]
    const isFirst = tokenMask(lengths, time, (t, length) => t === 0 && length > 0);
    const hasNext = tokenMask(lengths, time, (t, length) => t < length - 1);
    const normalisers = add(where(isFirst, first, 0), where(hasNext, concat([next, zeros([batch, 1, tags])], 1), 0));
    // A tag with no successor is already a dead end, and subtracting its -Infinity would give NaN.
    const normalised = sub(emissions, zeroIfForbidden(normalisers));
    return { ...chain, emissions: normalised, end: zeros([tags], { dtype: "float64" }) };
  }
}

/** For each token and each previous tag, the logsumexp of transition plus emission over the token's tags. */
function stepNormalisers(emissions: Tensor, transitions: Tensor): Tensor {
  if (isPerEdge(transitions)) return logsumexp(add(transitions, unsqueeze(emissions, 2)), 3);
  const [batch, steps, tags] = emissions.shape;
  return reshape(logMatmulExp(reshape(emissions, [batch * steps, tags]), transpose(transitions)), emissions.shape);
}
