// A model is one member or several. Each member is an encoder, which scores the tags of each token, with a CRF on top.
import { add, Module, mul, sum, Tensor, tensor, withRandom } from "@backtag/autograd";
import { InputError, type Tokens } from "@backtag/corpus";
import type { Cost, Crf } from "@backtag/crf";
import { pad, rangesOf, unpad } from "./batches.js";
import type { Encoder, Pass } from "./encoders/encoder.js";
import { costOfMissing, type Example, labelsOf } from "./labels.js";

/** An encoder with the CRF that it is trained under. */
export interface Member {
  /** What the names of its weights begin with. */
  name: string;
  encoder: Encoder;
  crf: Crf;
}

export class Model extends Module {
  readonly tags: readonly string[];
  private readonly cost?: Cost;

  /** In the loss, an entity's tags must beat O by `recallCost`. */
  constructor(
    readonly members: readonly Member[],
    recallCost: number = 0,
  ) {
    super();
    this.tags = members[0].crf.tags;
    this.cost = costOfMissing(this.tags, recallCost);
    for (const { name, encoder, crf } of members) {
      this.register(name, encoder);
      this.register(`${name}.crf`, crf);
    }
  }

  /**
   * The loss, summed over the sentences. Each member has its own loss: under a joint loss, the features would fit the
   * training set first and leave the network nothing to learn from.
   */
  loss(batch: readonly Example[], pass: Pass): Tensor {
    const lengths = batch.map(({ tokens }) => tokens.length);
    const gold = batch.map((sentence) => labelsOf(sentence, this.tags));
    const weights = tensor(batch.map(({ weight = 1 }) => weight)); // [batch]
    const losses = this.members.map((member) => {
      const { ids, scores } = runEncoder(member, batch, pass);
      const emissions = pad(scores, rangesOf(lengths)).named("emissions"); // [batch, time, tags]
      const ofSentences = member.crf.loss(emissions, gold, lengths, { cost: this.cost, reduction: "none" }); // [batch]
      const loss = sum(mul(ofSentences, weights));
      const penalty = pass.training && member.encoder.penalty?.(ids);
      return penalty ? add(loss, penalty) : loss;
    });
    return losses.reduce((total, loss) => add(total, loss));
  }
}

/** The weights of a member that train. */
export function weightsOf({ encoder, crf }: Member): Tensor[] {
  return [...encoder.parameters(), ...crf.parameters()];
}

/** From sentences to ids, and from ids to scores: `[tokens, tags]`, with the sentences end to end. */
export function runEncoder(member: Member, batch: readonly Tokens[], pass: Pass): { ids: unknown; scores: Tensor } {
  const { encoder } = member;
  const lengths = batch.map(({ tokens }) => tokens.length);
  const ids = encoder.encode ? encoder.encode(batch) : batch;
  const scores = withRandom(pass.random, () => encoder.forward(ids, pass));
  checkScores(member, scores, lengths);
  return { ids, scores: scores.shape.length === 3 ? unpad(scores, lengths) : scores };
}

/** Explains the usual mistakes in what an encoder returns. */
function checkScores({ encoder, crf }: Member, scores: Tensor, lengths: number[]): void {
  const method = `${encoder.constructor.name}.forward`;
  const longest = lengths.reduce((a, b) => Math.max(a, b), 0);
  const padded = [lengths.length, longest, crf.tags.length].join(", ");
  const endToEnd = [lengths.reduce((a, b) => a + b, 0), crf.tags.length].join(", ");
  const shape = scores instanceof Tensor ? scores.shape : [];
  if (![padded, endToEnd].includes(shape.join(", "))) {
    const wanted = `[batch, time, tags], here [${padded}], or [tokens, tags]`;
    const given = scores instanceof Tensor ? `[${shape.join(", ")}]` : scores;
    const advice = shape.length === 3 && shape[1] > longest ? "; slice off any start marker or further padding" : "";
    throw new InputError(`${method} must return ${wanted}, not ${given}${advice}`);
  }
  if (scores.op?.name === "softmax") {
    throw new InputError(`${method} returns probabilities; the CRF needs raw scores, with no softmax`);
  }
}
