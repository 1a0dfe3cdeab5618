// Tags are related. Evidence for B-PER also says a little for S-PER, for B-LOC, and for any entity at all.
// In a small corpus, most tags are too rare for the model to learn that for each tag separately.
import { matmul, type Tensor, tensor } from "@backtag/autograd";
import type { EncoderContext } from "./encoder.js";

/** Makes a function of `[rows, tags]` that adds to each tag's score a fraction of the scores of related tags. */
export function tagSharer({ tags, settings: { tagSharing } }: EncoderContext): (scores: Tensor) => Tensor {
  if (tagSharing === 0) return (scores) => scores;
  const types = tags.map((tag) => tag.slice(2));
  const relatedness = (a: number, b: number): number =>
    a === 0 || b === 0 ? 0 : 1 + Number(types[a] === types[b]) + 2 * Number(tags[a][0] === tags[b][0]);
  const mixing = tensor(tags.map((_, a) => tags.map((_, b) => Number(a === b) + tagSharing * relatedness(a, b))));
  return (scores) => matmul(scores, mixing);
}
