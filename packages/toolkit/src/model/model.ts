// Builds the sample trainer's model from a description, so that a file can say how to build it again.
import { Random, type Tensor, type TensorOptions, withRandom, zeros } from "@backtag/autograd";
import { pairByName } from "@backtag/autograd/internal";
import { type Member, Model } from "@backtag/ner";
import { contextOf, type Description } from "./description.js";
import { recipeOf } from "./recipes.js";

/** Gives zeros in the place of starting weights, which saves drawing numbers that are about to be replaced. */
export class AlwaysZero extends Random {
  override uniform(shape: readonly number[], _bound: number, options?: TensorOptions): Tensor {
    return zeros(shape, options);
  }
}

export class TaggerModel extends Model {
  /** The weights of a `blank` model are about to be replaced. They take no memory until then. */
  constructor(
    readonly description: Description,
    { blank }: { blank: boolean },
  ) {
    super(makeMembers(description, blank), description.settings.recallCost);
  }

  /** Uses these tensors' numbers as its weights from now on, without copying them. */
  adopt(weights: ReadonlyMap<string, Tensor>): this {
    for (const [own, given] of pairByName(this.namedParameters(), weights)) own.storage.data = given.data;
    return this;
  }
}

function makeMembers(description: Description, blank: boolean): Member[] {
  const context = contextOf(description);
  const { tags, settings } = context;
  const { encoders, makeCrf } = recipeOf(settings.model, description.Encoder);
  // A user's encoder may draw numbers that it does not register, and must get the same numbers each time.
  const random = new (blank && !description.Encoder ? AlwaysZero : Random)(`${settings.seed} weights`);
  return Object.entries(encoders).flatMap(([name, Encoder]) =>
    Array.from({ length: name === "network" ? settings.networks : 1 }, (_, i) => ({
      name: i === 0 ? name : `${name}${i + 1}`,
      encoder: withRandom(random, () => new Encoder(context)),
      crf: makeCrf({ tags, scheme: settings.trainWithRules ? "bioes" : undefined }),
    })),
  );
}
