// Calling an encoder, which may be anyone's.
import { Tensor } from "@backtag/autograd";
import { showShape, withRandom } from "@backtag/autograd/internal";
import { InputError, type Tokens } from "@backtag/corpus";
import type { Pass } from "../encoders/encoder.js";
import { unpad } from "./batches.js";
import type { Member } from "./model.js";

export function idsOf({ encoder }: Member, sentences: readonly Tokens[]): unknown {
  return encoder.encode ? encoder.encode(sentences) : sentences;
}

/** `[tokens, tags]`: a member's emissions for sentences of these lengths, end to end. */
export function emit({ encoder, crf }: Member, ids: unknown, lengths: readonly number[], pass: Pass): Tensor {
  const emissions = withRandom(pass.random, () => encoder.forward(ids, pass));
  const { name } = encoder.constructor;
  const [tokens, longest] = [lengths.reduce((a, b) => a + b, 0), lengths.reduce((a, b) => Math.max(a, b), 0)];
  const shape = emissions instanceof Tensor ? emissions.shape : [];
  const fits =
    shape.length === 2
      ? shape[0] === tokens
      : shape.length === 3 && shape[0] === lengths.length && shape[1] === longest;
  if (!fits || shape.at(-1) !== crf.tags.length) {
    const wanted = `[batch, time, tags], here ${showShape([lengths.length, longest, crf.tags.length])}, or [tokens, tags]`;
    const given = emissions instanceof Tensor ? showShape(shape) : emissions;
    const advice = shape.length === 3 && shape[1] > longest ? "; slice off any start marker or further padding" : "";
    throw new InputError(`${name}.forward must return ${wanted}, not ${given}${advice}`);
  }
  if (emissions.op?.name === "softmax") {
    throw new InputError(`${name}.forward returns probabilities; the CRF needs raw scores, with no softmax`);
  }
  return shape.length === 3 ? unpad(emissions, lengths) : emissions;
}
