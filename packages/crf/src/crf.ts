import {
  add,
  cast,
  type Dtype,
  Module,
  noGrad,
  type Random,
  type Reduction,
  type Tensor,
  zeros,
} from "@backtag/autograd";
import { checkCount, checkOptions, defaultRandom, describe, reduceLosses, widest } from "@backtag/autograd/internal";
import { type Chain, checkEmissions, checkShape, type Lengths, makeChain, transitionShapes } from "./chain.js";
import { forwardOrFail } from "./forward.js";
import {
  type Cost,
  checkTable,
  countLabels,
  type GivenLabels,
  type Label,
  type Labels,
  restrict,
  trimLabels,
} from "./labels.js";
import { arePaths, negativeLogLikelihood } from "./loss.js";
import { entropy, pairMarginals, tokenMarginals } from "./marginals.js";
import { bestPaths, nBestPaths, type RankedPath, type ScoredPath, samplePaths } from "./paths.js";
import {
  type Enumeration,
  enumerate,
  type ForwardBackward,
  forwardBackward,
  type Tables,
  tablesOf,
} from "./reference.js";
import { penalties, type Rules, type Scheme, schemeRules } from "./rules.js";
import { pathScore } from "./score.js";
import { BEST_PATH } from "./semiring.js";
import { type Spans, spanProbabilities } from "./spans.js";

/** The tags of a `Crf`, and the rules between them. */
export interface CrfOptions {
  /** The tags' names. Everywhere else, a tag is its index in this list. */
  tags: readonly string[];
  /** Forbids the moves that this scheme does not allow, in training as well as decoding. */
  scheme?: Scheme;
  /** Rules of your own. With a `scheme` too, a move must be allowed by both. */
  allowed?: Rules;
  /** Keeps the transition, start and end scores from training. At zero, they make the loss softmax cross-entropy. */
  frozen?: boolean;
  /** The dtype of the transition, start and end scores. The arithmetic is always float64. */
  dtype?: Dtype;
}

/** The options of every `Crf` method that takes emissions. */
export interface ScoreOptions {
  /** Replaces the CRF's own transitions: `[from, to]`, or `[batch, time − 1, from, to]`. The rules still hold. */
  transitions?: Tensor;
}

/** The options of the methods that consider all paths, such as `decode` and `marginals`. */
export interface QueryOptions extends ScoreOptions {
  /** Considers only the paths that agree with these labels. */
  pinned?: Labels;
}

/** How to draw paths. */
export interface SampleOptions extends QueryOptions {
  /** How many paths to draw for each sentence. Default: 1. */
  n?: number;
  /** Default: the stream that `manualSeed` sets. */
  random?: Random;
}

/** How to compute the loss. */
export interface LossOptions extends ScoreOptions {
  /** How the sentences' losses are combined. Default: `"sum"`. */
  reduction?: Reduction;
  /** `cost[gold][predicted]` is a margin that the gold tag must win by. A high `cost[entity][O]` favours recall. */
  cost?: Cost;
}

/** A linear-chain conditional random field. Every method takes emissions of `[batch, time, tags]` from any source. */
export class Crf extends Module {
  /** The tags' names. */
  readonly tags: readonly string[];
  /** `[from, to]`. Like `start` and `end` it begins at 0; rules are kept apart and added when it is used. */
  readonly transitions: Tensor;
  /** `[tags]`: how well each tag begins a sentence. */
  readonly start: Tensor;
  /** `[tags]`: how well each tag ends a sentence. */
  readonly end: Tensor;
  /** @internal Whether edge features add to the transitions, so that callers must pass the option `transitions`. */
  hasEdgeFeatures = false;
  private readonly scheme?: Scheme;
  /** For `transitions`, `start` and `end`: -Infinity where a rule forbids the move and 0 elsewhere, or null. */
  private readonly penalties: (Tensor | null)[];

  constructor(given: CrfOptions) {
    super();
    const { tags, scheme, allowed = {}, frozen = false, dtype } = given ?? {};
    if (!Array.isArray(tags) || tags.length === 0 || new Set(tags).size < tags.length) {
      throw new Error(
        "CRF: tags must be a list of at least one name, and no name twice, as in new Crf({ tags: [...] })",
      );
    }
    checkOptions("Crf", given, ["tags", "scheme", "allowed", "frozen", "dtype"]);
    checkOptions("Crf's allowed", allowed, ["transitions", "start", "end"]);
    if (typeof frozen !== "boolean") throw new Error(`CRF: frozen must be true or false, not ${describe(frozen)}`);
    const parameter = (name: string, shape: number[]): Tensor =>
      this.register(name, zeros(shape, { dtype, requiresGrad: !frozen }), { frozen });
    this.tags = [...tags];
    this.scheme = scheme;
    this.transitions = parameter("transitions", [tags.length, tags.length]);
    this.start = parameter("start", [tags.length]);
    this.end = parameter("end", [tags.length]);
    const fromScheme = scheme === undefined ? {} : schemeRules(tags, scheme);
    this.penalties = (["transitions", "start", "end"] as const).map((name) =>
      penalties(name, [fromScheme[name], allowed[name]], this[name].shape),
    );
  }

  /** −log P(gold). A gold label may be partial: null for any tag, or a list of tags. `lengths` default to gold's. */
  loss(
    emissions: Tensor,
    gold: readonly ArrayLike<Label | bigint>[],
    lengths?: Lengths,
    options: LossOptions = {},
  ): Tensor {
    checkOptions("Crf.loss", options, ["reduction", "cost", "transitions"]);
    const { reduction = "sum", cost, transitions } = options;
    const chain = this.chain(emissions, lengths ?? this.lengthsOf("gold", gold, emissions), transitions);
    const losses = negativeLogLikelihood(chain, trimLabels("gold", gold, chain), cost);
    return this.castBack(emissions, options, reduceLosses(losses, reduction)).named("loss");
  }

  /** `[batch]`: the score of one path in each sentence, or -Infinity if it is illegal. */
  score(
    emissions: Tensor,
    paths: readonly ArrayLike<number | bigint>[],
    lengths?: Lengths,
    options: ScoreOptions = {},
  ): Tensor {
    const { transitions } = checkOptions("Crf.score", options, ["transitions"]);
    const chain = this.chain(emissions, lengths ?? this.lengthsOf("paths", paths, emissions), transitions);
    const trimmed = trimLabels("paths", paths, chain);
    if (!arePaths(trimmed)) throw new Error("CRF: a path needs one tag for each token; for sets, pin a logPartition");
    return this.castBack(emissions, options, pathScore(chain, trimmed));
  }

  /** `[batch]`: log Z, the log of the summed exp(score) of all paths, by the forward algorithm. */
  logPartition(emissions: Tensor, lengths?: Lengths, options?: QueryOptions): Tensor {
    return this.castBack(emissions, options, forwardOrFail(this.pinnedChain(emissions, lengths, options)).total);
  }

  /** `[batch]`: the score of the best legal path. Its gradient counts how often that path uses each entry. */
  bestScore(emissions: Tensor, lengths?: Lengths, options?: QueryOptions): Tensor {
    const { total } = forwardOrFail(this.pinnedChain(emissions, lengths, options), BEST_PATH);
    return this.castBack(emissions, options, total);
  }

  /** `[batch, time, tags]`: the probability of each tag at each token. */
  marginals(emissions: Tensor, lengths?: Lengths, options?: QueryOptions): Tensor {
    const marginals = tokenMarginals(this.pinnedChain(emissions, lengths, options));
    // A chain has at least one step, even when the emissions have none.
    return this.castBack(emissions, options, emissions.shape[1] === 0 ? zeros(emissions.shape) : marginals);
  }

  /** `[batch, time − 1, from, to]`: the probability of each pair of tags at each token and the next. */
  pairMarginals(emissions: Tensor, lengths?: Lengths, options?: QueryOptions): Tensor {
    return this.castBack(emissions, options, pairMarginals(this.pinnedChain(emissions, lengths, options)));
  }

  /** `[batch]`: how unsure the model is of each sentence's path, in nats. */
  entropy(emissions: Tensor, lengths?: Lengths, options?: QueryOptions): Tensor {
    return this.castBack(emissions, options, entropy(this.pinnedChain(emissions, lengths, options)));
  }

  /** Each sentence's best path, by the Viterbi algorithm. */
  decode(emissions: Tensor, lengths?: Lengths, options?: QueryOptions): ScoredPath[] {
    return noGrad(() => bestPaths(this.pinnedChain(emissions, lengths, options)));
  }

  /** Each sentence's `n` best paths, or as many as are legal, best first and with their true probabilities. */
  nBest(emissions: Tensor, lengths: Lengths, options: QueryOptions & { n: number }): RankedPath[][] {
    return noGrad(() =>
      nBestPaths(this.pinnedChain(emissions, lengths, options, "n"), checkCount("CRF: n", options?.n)),
    );
  }

  /** `n` paths for each sentence, each drawn with exactly its probability. */
  sample(emissions: Tensor, lengths?: Lengths, options: SampleOptions = {}): number[][][] {
    const { n = 1, random = defaultRandom() } = options ?? {};
    return noGrad(() =>
      samplePaths(this.pinnedChain(emissions, lengths, options, "n", "random"), checkCount("CRF: n", n), random),
    );
  }

  /** The exact probability of each sentence's `spans`: runs of tags or, with a `scheme`, entities. */
  spanProbabilities(emissions: Tensor, lengths: Lengths, options: QueryOptions & { spans: Spans }): number[][] {
    return noGrad(() =>
      spanProbabilities(this.pinnedChain(emissions, lengths, options, "spans"), options?.spans, this.scheme),
    );
  }

  /** log Z by its definition, with every legal path. It refuses a sentence of more than a million paths. */
  enumerate(emissions: Tensor, lengths?: Lengths, options?: QueryOptions): Enumeration[] {
    return this.tables(emissions, lengths, options).map(enumerate);
  }

  /** log Z and the marginals by the classic forward-backward algorithm, without autograd. */
  forwardBackward(emissions: Tensor, lengths?: Lengths, options?: QueryOptions): ForwardBackward[] {
    return this.tables(emissions, lengths, options).map(forwardBackward);
  }

  /** The scores, rules included, as tutorials keep them: one `[from][to]` table of the tags, then START, then END. */
  toTable(): number[][] {
    const [transitions, start, end] = this.withRules(this.transitions);
    const fromEnd: number[] = new Array(this.tags.length + 2).fill(-Infinity);
    const rows = transitions.toArray<number[][]>().map((row, from) => [...row, -Infinity, end.data[from]]);
    // Only the empty sentence goes straight from START to END, and it scores 0.
    return [...rows, [...start.data, -Infinity, 0], fromEnd];
  }

  /** Takes the scores from a table laid out as `toTable` has it. Moves into START and out of END are ignored. */
  loadTable(table: readonly (readonly number[])[]): void {
    const count = this.tags.length;
    checkTable("the table", table);
    if (table.length !== count + 2 || table.some((row) => row.length !== count + 2)) {
      throw new Error(`CRF: the table for ${count} tags, START and END must be ${count + 2} by ${count + 2}`);
    }
    table.forEach((row, from) => {
      const to = row.findIndex((score) => typeof score !== "number" || !(score < Infinity));
      if (to >= 0) throw new Error(`CRF: table[${from}][${to}] is ${row[to]}, not a finite number or -Infinity`);
    });
    const rows = table.slice(0, count);
    this.transitions.assign(rows.map((row) => row.slice(0, count)));
    this.start.assign(table[count].slice(0, count));
    this.end.assign(rows.map((row) => row[count + 1]));
  }

  /** @internal Gathers the emissions and the CRF's own scores, with its rules applied, into a checked `Chain`. */
  chain(emissions: Tensor, lengths?: Lengths, transitionsGiven?: Tensor): Chain {
    if (this.hasEdgeFeatures && !transitionsGiven) {
      throw new Error(
        "CRF: this model has edge features, so pass the option { transitions: model.transitions(tokens) }",
      );
    }
    const given = transitionsGiven ?? this.transitions;
    // Adding the rules would broadcast a wrong shape into a right one.
    checkShape("transitions", given, transitionShapes(checkEmissions(emissions, this.tags.length)));
    const [transitions, start, end] = this.withRules(given);
    return makeChain({ emissions, transitions, start, end, lengths }, this.tags);
  }

  /** Takes the sentences' lengths from their labels. The longest sentence must fill the batch. */
  private lengthsOf(name: string, labels: GivenLabels, emissions: Tensor): number[] {
    const lengths = countLabels(name, labels, checkEmissions(emissions, this.tags.length));
    const time = emissions.shape[1];
    if (lengths.length === 0 || lengths.includes(time)) return lengths;
    throw new Error(
      `CRF: the emissions have ${time} tokens, but no sentence of ${name} has as many tags; if the rest is padding, pass lengths`,
    );
  }

  /** `transitions`, `start` and `end`, with -Infinity where a rule forbids the move. */
  private withRules(transitions: Tensor): Tensor[] {
    return [transitions, this.start, this.end].map((scores, i) => {
      const penalty = this.penalties[i];
      return penalty ? add(scores, penalty) : scores;
    });
  }

  /** Builds the chain of the paths that agree with `options.pinned`. `extra` names the caller's further options. */
  private pinnedChain(emissions: Tensor, lengths: Lengths, options: QueryOptions = {}, ...extra: string[]): Chain {
    checkOptions("this method of Crf", options, ["pinned", "transitions", ...(extra as never[])]);
    const { pinned, transitions } = options;
    const chain = this.chain(emissions, lengths, transitions);
    return pinned != null ? restrict(chain, trimLabels("pinned", pinned, chain)) : chain;
  }

  /** Gives each sentence's scores as plain arrays, and throws if a sentence has no legal path. */
  private tables(emissions: Tensor, lengths: Lengths, options?: QueryOptions): Tables[] {
    const chain = noGrad(() => this.pinnedChain(emissions, lengths, options));
    forwardOrFail(chain);
    return tablesOf(chain);
  }

  /** Casts a float64 result back to the widest dtype of the scores that it was computed from. */
  private castBack(emissions: Tensor, options: ScoreOptions | undefined, result: Tensor): Tensor {
    return cast(result, widest([emissions, options?.transitions ?? this.transitions, this.start, this.end]));
  }
}
