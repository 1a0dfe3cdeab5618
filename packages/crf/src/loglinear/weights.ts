import { type Dtype, Module, moveRows, type Tensor, zeros } from "@backtag/autograd";

/** The features that one item has. A bare name has the value 1. */
export type Features = Iterable<string | readonly [name: string, value: number]>;

/** The features of many items, by number: item `to[i]` has feature `from[i]`, with the value `weights[i]` or 1. */
export interface EncodedFeatures {
  from: Int32Array;
  to: Int32Array;
  weights?: ArrayLike<number>;
  items: number;
}

/** A feature's name, and its weight for one output. */
export interface WeightedFeature {
  feature: string;
  weight: number;
}

/** Refuses a string, which is iterable too and would be read as a list of letters. */
function checkList(features: Features): Features {
  if (typeof features === "string") throw new Error(`features must come as a list, not as the string "${features}"`);
  return features;
}

/** The distinct feature names of the items. */
export function featureNames(items: readonly Features[]): string[] {
  const names = new Set<string>();
  for (const features of items) {
    for (const feature of checkList(features)) names.add(typeof feature === "string" ? feature : feature[0]);
  }
  return [...names];
}

/** The w of a log-linear model's w · F: one weight for each named feature and each output. They start at 0. */
export class FeatureWeights extends Module {
  /** `[features, outputs]` */
  readonly weight: Tensor;
  /** The row of each name. Only `encode` needs it. */
  private rows?: Map<string, number>;

  constructor(
    readonly names: readonly string[],
    outputs: number,
    dtype?: Dtype,
  ) {
    super();
    this.weight = this.register("weight", zeros([names.length, outputs], { dtype, requiresGrad: true }));
    // An item has a few of the features, so a step needs to touch only their rows.
    this.weight.sparse = true;
  }

  /** Turns names into rows. A feature that has no weight is left out, which is the same as a weight of 0. */
  encode(items: readonly Features[]): EncodedFeatures {
    this.rows ??= new Map(this.names.map((name, row) => [name, row]));
    const { rows } = this;
    const from: number[] = [];
    const to: number[] = [];
    const values: number[] = [];
    items.forEach((features, item) => {
      for (const feature of checkList(features)) {
        const row = rows.get(typeof feature === "string" ? feature : feature[0]);
        if (row === undefined) continue;
        const value = typeof feature === "string" ? 1 : feature[1];
        if (!Number.isFinite(value)) throw new Error(`the feature "${this.names[row]}" has the value ${value}`);
        from.push(row);
        to.push(item);
        values.push(value);
      }
    });
    const weights = values.every((value) => value === 1) ? undefined : values;
    return { from: new Int32Array(from), to: new Int32Array(to), weights, items: items.length };
  }

  /** `[items, outputs]`: for each item, the sum of its features' rows, each times its value. */
  forward(features: EncodedFeatures): Tensor {
    const { from, to, weights, items } = features;
    return moveRows(this.weight, { from, to, weights }, items);
  }

  /** The `count` features with the highest weights for one output. */
  strongest(output: number, count: number): WeightedFeature[] {
    const { data, shape } = this.weight;
    const weighted = this.names.map((feature, row) => ({ feature, weight: data[row * shape[1] + output] }));
    return weighted.sort((a, b) => b.weight - a.weight).slice(0, count);
  }
}
