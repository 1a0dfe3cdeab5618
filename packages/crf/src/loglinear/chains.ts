// Log-linear models of tag sequences. F(x, y) counts each token's features, paired with its tag, and each pair of
// neighbouring tags. So w · F is a path's score, and the forward algorithm sums over paths too many to list.
import { add, noGrad, reshape, type Tensor, unsqueeze } from "@backtag/autograd";
import { checkOptions, describe } from "@backtag/autograd/internal";
import { Crf, type CrfOptions } from "../crf.js";
import { Memm } from "../memm.js";
import { checkLimit, type Example, FeatureModel, type FeatureModelOptions, indexOfOutput } from "./model.js";
import { defaultFeatures } from "./templates.js";
import { type EncodedFeatures, type Features, FeatureWeights, featureNames, type WeightedFeature } from "./weights.js";

/** A sentence's tokens, or their tags. */
export type Sequence = readonly string[];

/** The features of a `FeatureCrf` or `FeatureMemm`, and its tags: by default, those of the examples. */
export interface FeatureChainOptions extends FeatureModelOptions, Partial<CrfOptions> {
  /** The features of each token. They may look at the whole sentence. Default: `defaultFeatures`. */
  features?: (tokens: Sequence) => readonly Features[];
  /**
   * The features of the move from the tag `from` at token `t − 1` to the tag `to` at token `t`. Each name has one
   * weight, so put the tags into the names. Their weights are added to the transitions.
   */
  edgeFeatures?: (tokens: Sequence, t: number, from: string, to: string) => Features;
}

/** The base of `FeatureCrf` and `FeatureMemm`. */
abstract class FeatureChain extends FeatureModel<Sequence, Sequence> {
  /** The tags and their transition scores. Give it `emissions` and `transitions` to ask any other question. */
  readonly crf: Crf;
  private readonly edges?: { weights: FeatureWeights; encode(tokens: Sequence): EncodedFeatures };

  constructor(Kind: typeof Crf, examples: readonly Example<Sequence, Sequence>[], options: FeatureChainOptions) {
    checkOptions(`Feature${Kind === Memm ? "Memm" : "Crf"}`, options, [
      "features",
      "edgeFeatures",
      "l2",
      "tags",
      "scheme",
      "allowed",
      "frozen",
      "dtype",
    ]);
    const { features = defaultFeatures, edgeFeatures, scheme, allowed, frozen, dtype } = options;
    const { tags = [...new Set(examples.flatMap(([, gold]) => gold))] } = options;
    const rowsOf = (tokens: Sequence): readonly Features[] => {
      if (!Array.isArray(tokens)) throw new Error(`a sentence must be a list of tokens, not ${describe(tokens)}`);
      const rows = features(tokens);
      if (rows.length === tokens.length) return rows;
      throw new Error(`features must give one list for each of the ${tokens.length} tokens, not ${rows.length}`);
    };
    super(examples, rowsOf, tags.length, options);
    this.crf = this.register("crf", new Kind({ tags, scheme, allowed, frozen, dtype }));
    if (!edgeFeatures) return;
    this.crf.hasEdgeFeatures = true;

    const movesOf = (tokens: Sequence): Features[] =>
      tokens
        .slice(1)
        .flatMap((_, t) => tags.flatMap((from) => tags.map((to) => edgeFeatures(tokens, t + 1, from, to))));
    const names = new Set(examples.flatMap(([tokens]) => featureNames(movesOf(tokens))));
    const weights = this.register("edges", new FeatureWeights([...names], 1, dtype));
    // The examples' edge features are encoded once, since every epoch needs tags² lists of them for each token.
    const cache = new Map(examples.map(([tokens]) => [JSON.stringify(tokens), weights.encode(movesOf(tokens))]));
    this.edges = { weights, encode: (tokens) => cache.get(JSON.stringify(tokens)) ?? weights.encode(movesOf(tokens)) };
  }

  /** `[1, time, tags]`: the summed weights of each token's features. */
  emissions(tokens: Sequence): Tensor {
    return unsqueeze(this.scores(tokens), 0);
  }

  /** The option `transitions` for the methods of `crf`: the CRF's transitions plus the weights of any edge features. */
  transitions(tokens: Sequence): Tensor {
    const { crf, edges } = this;
    if (!edges) return crf.transitions;
    const shape = [1, Math.max(tokens.length - 1, 0), ...crf.transitions.shape]; // [1, time − 1, from, to]
    return add(crf.transitions, reshape(edges.weights.forward(edges.encode(tokens)), shape));
  }

  /** The `n` likeliest tag sequences with their probabilities, the likeliest first. */
  probabilities(tokens: Sequence, n: number = 10): { output: string[]; probability: number }[] {
    const [ranked] = noGrad(() =>
      this.crf.nBest(this.emissions(tokens), undefined, { n, transitions: this.transitions(tokens) }),
    );
    return ranked.map(({ path, probability }) => ({ output: path.map((tag) => this.crf.tags[tag]), probability }));
  }

  /** The likeliest tag sequence. */
  predict(tokens: Sequence): string[] {
    const [{ path }] = noGrad(() =>
      this.crf.decode(this.emissions(tokens), undefined, { transitions: this.transitions(tokens) }),
    );
    return path.map((tag) => this.crf.tags[tag]);
  }

  /** The features with the highest weights for one tag. */
  strongestFeatures(tag: string, count: number = 10): WeightedFeature[] {
    return this.weights.strongest(indexOfOutput(this.crf.tags, tag, "tags"), checkLimit(count));
  }

  /** The edge features with the highest weights. */
  strongestEdgeFeatures(count: number = 10): WeightedFeature[] {
    return this.edges?.weights.strongest(0, checkLimit(count)) ?? [];
  }

  /** The allowed moves with the highest scores. */
  strongestTransitions(count: number = 10): { from: string; to: string; weight: number }[] {
    return strongestMoves(this.crf, checkLimit(count));
  }

  protected negativeLogLikelihood(scores: Tensor, [tokens, gold]: Example<Sequence, Sequence>): Tensor {
    const path = gold.map((tag) => indexOfOutput(this.crf.tags, tag, "tags"));
    if (path.length !== tokens.length) throw new Error(`it has ${tokens.length} tokens, but ${path.length} tags`);
    return this.crf.loss(unsqueeze(scores, 0), [path], undefined, { transitions: this.transitions(tokens) });
  }
}

/** The classic CRF over feature templates: one softmax over whole tag sequences. */
export class FeatureCrf extends FeatureChain {
  constructor(examples: readonly Example<Sequence, Sequence>[], options: FeatureChainOptions = {}) {
    super(Crf, examples, options);
  }
}

/** The same features and weights as `FeatureCrf`, with a softmax over the next tag at each step. */
export class FeatureMemm extends FeatureChain {
  constructor(examples: readonly Example<Sequence, Sequence>[], options: FeatureChainOptions = {}) {
    super(Memm, examples, options);
  }
}

/** The `count` allowed transitions with the highest scores. */
export function strongestMoves(crf: Crf, count: number): { from: string; to: string; weight: number }[] {
  const table = crf.toTable();
  const moves = crf.tags.flatMap((from, i) => crf.tags.map((to, j) => ({ from, to, weight: table[i][j] })));
  const allowed = moves.filter(({ weight }) => weight > -Infinity);
  return allowed.sort((a, b) => b.weight - a.weight).slice(0, count);
}
