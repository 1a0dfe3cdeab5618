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
import { defaultRandom, reduceLosses, widest } from "@backtag/autograd/internal";
import { type Chain, checkedShape, makeChain } from "./chain.js";
import { forwardOrFail } from "./forward.js";
import { type Cost, checkLabel, countLabels, type Labels, restrict, trimLabels } from "./labels.js";
import { arePaths, negativeLogLikelihood } from "./loss.js";
import { entropy, pairMarginals, tokenMarginals } from "./marginals.js";
import {
  bestPaths,
  nBestPaths,
  type RankedPath,
  type ScoredPath,
  samplePaths,
  spanProbabilities,
  type TagSpan,
} from "./paths.js";
import { type Enumeration, enumerate, type ForwardBackward, forwardBackward, tablesOf } from "./reference.js";
import { type EntitySpan, penalties, type Rules, type Scheme, schemeRules, spell } from "./rules.js";
import { type Path, pathScore } from "./score.js";

/** The tags of a `Crf`, and the rules between them. */
export interface CrfOptions {
  tags: readonly string[];
  /** Forbids the moves that this scheme does not allow, in training as well as decoding. */
  scheme?: Scheme;
  /** Rules of your own. With a `scheme` too, a move must be allowed by both. */
  allowed?: Rules;
  /** Keeps the transition, start and end scores from training. At zero, they make the loss softmax cross-entropy. */
  frozen?: boolean;
  dtype?: Dtype;
}

/** What every question to a `Crf` takes. */
export interface QueryOptions {
  /** Considers only the paths that agree with these labels. */
  pinned?: Labels;
}

/** How to compute the loss. */
export interface LossOptions {
  /** Over the sentences. Default: `"sum"`. */
  reduction?: Reduction;
  /** `cost[gold][predicted]` is a margin that the gold tag must win by. A high `cost[entity][O]` favours recall. */
  cost?: Cost;
}

/** How many tokens each sentence has. Without it, every sentence fills the batch. */
type Lengths = readonly number[] | undefined;

/** A linear-chain conditional random field. Every method takes emissions of `[batch, time, tags]` from any source. */
export class Crf extends Module {
  readonly tags: readonly string[];
  /** `[from, to]`. Like `start` and `end` it begins at 0; rules are kept apart and added when it is used. */
  readonly transitions: Tensor;
  readonly start: Tensor;
  readonly end: Tensor;
  private readonly scheme?: Scheme;
  private readonly penalties: (Tensor | null)[];

  constructor({ tags, scheme, allowed = {}, frozen = false, dtype }: CrfOptions) {
    super();
    if (!Array.isArray(tags) || tags.length === 0 || new Set(tags).size < tags.length) {
      throw new Error("CRF: tags must be a list of at least one name, and no name twice");
    }
    const options = { dtype, requiresGrad: !frozen };
    this.tags = [...tags];
    this.scheme = scheme;
    this.transitions = this.register("transitions", zeros([tags.length, tags.length], options));
    this.start = this.register("start", zeros([tags.length], options));
    this.end = this.register("end", zeros([tags.length], options));
    const ofScheme = scheme === undefined ? {} : schemeRules(tags, scheme);
    this.penalties = (["transitions", "start", "end"] as const).map((name) =>
      penalties(name, [ofScheme[name], allowed[name]], this[name].shape),
    );
  }

  /** −log P(gold). A gold label may be partial: null for any tag, or a list of tags. `lengths` default to gold's. */
  loss(emissions: Tensor, gold: Labels, lengths?: Lengths, { reduction = "sum", cost }: LossOptions = {}): Tensor {
    const chain = this.chain(
      emissions,
      lengths ?? countLabels("gold", gold, checkedShape(emissions, this.tags.length)),
    );
    const losses = negativeLogLikelihood(chain, trimLabels("gold", gold, chain), cost);
    return this.like(emissions, reduceLosses(losses, reduction)).named("loss");
  }

  /** `[batch]`: the score of one path in each sentence, or -Infinity if it is illegal. */
  score(emissions: Tensor, paths: readonly Path[], lengths?: Lengths): Tensor {
    const chain = this.chain(
      emissions,
      lengths ?? countLabels("paths", paths, checkedShape(emissions, this.tags.length)),
    );
    const trimmed = trimLabels("paths", paths, chain);
    if (!arePaths(trimmed)) throw new Error("CRF: a path needs one tag for each token; for sets, pin a logPartition");
    return this.like(emissions, pathScore(chain, trimmed));
  }

  /** `[batch]`: log Z, the log of the summed exp(score) of all paths, by the forward algorithm. */
  logPartition(emissions: Tensor, lengths?: Lengths, options?: QueryOptions): Tensor {
    return this.like(emissions, forwardOrFail(this.pinnedChain(emissions, lengths, options)).total);
  }

  /** `[batch, time, tags]`: the probability of each tag at each token. */
  marginals(emissions: Tensor, lengths?: Lengths, options?: QueryOptions): Tensor {
    const marginals = tokenMarginals(this.pinnedChain(emissions, lengths, options));
    return this.like(emissions, emissions.shape[1] === 0 ? zeros(emissions.shape) : marginals);
  }

  /** `[batch, time − 1, from, to]`: the probability of each pair of tags at each token and the next. */
  pairMarginals(emissions: Tensor, lengths?: Lengths, options?: QueryOptions): Tensor {
    return this.like(emissions, pairMarginals(this.pinnedChain(emissions, lengths, options)));
  }

  /** `[batch]`: how unsure the model is of each sentence's path, in nats. */
  entropy(emissions: Tensor, lengths?: Lengths, options?: QueryOptions): Tensor {
    return this.like(emissions, entropy(this.pinnedChain(emissions, lengths, options)));
  }

  /** Each sentence's best path, by the Viterbi algorithm. */
  decode(emissions: Tensor, lengths?: Lengths, options?: QueryOptions): ScoredPath[] {
    return noGrad(() => bestPaths(this.pinnedChain(emissions, lengths, options)));
  }

  /** Each sentence's `n` best paths, or as many as are legal, best first and with their true probabilities. */
  nBest(emissions: Tensor, lengths: Lengths, options: QueryOptions & { n: number }): RankedPath[][] {
    return noGrad(() => nBestPaths(this.pinnedChain(emissions, lengths, options), checkCount(options.n)));
  }

  /** `n` paths (default 1) for each sentence, each drawn with exactly its probability. */
  sample(
    emissions: Tensor,
    lengths?: Lengths,
    options: QueryOptions & { n?: number; random?: Random } = {},
  ): number[][][] {
    const { n = 1, random = defaultRandom() } = options;
    return noGrad(() => samplePaths(this.pinnedChain(emissions, lengths, options), checkCount(n), random));
  }

  /** The exact probability of each sentence's `spans`: runs of tags or, with a `scheme`, entities. */
  spanProbabilities(
    emissions: Tensor,
    lengths: Lengths,
    options: QueryOptions & { spans: readonly (readonly (TagSpan | EntitySpan)[])[] },
  ): number[][] {
    return noGrad(() => {
      const chain = this.pinnedChain(emissions, lengths, options);
      if (options.spans.length !== chain.lengths.length) {
        throw new Error(`CRF: spans has ${options.spans.length} sentences, but the batch has ${chain.lengths.length}`);
      }
      const spans = options.spans.map((inSentence, i) => inSentence.map((span) => this.asTags(span, chain, i)));
      return spanProbabilities(chain, spans);
    });
  }

  /** log Z by its definition, with every legal path. It refuses a sentence of more than a million paths. */
  enumerate(emissions: Tensor, lengths?: Lengths, options?: QueryOptions): Enumeration[] {
    return this.plainTables(emissions, lengths, options).map(enumerate);
  }

  /** log Z and the marginals by the classic forward-backward algorithm, without autograd. */
  forwardBackward(emissions: Tensor, lengths?: Lengths, options?: QueryOptions): ForwardBackward[] {
    return this.plainTables(emissions, lengths, options).map(forwardBackward);
  }

  /** The scores, rules included, as tutorials keep them: one `[from][to]` table of the tags, then START, then END. */
  toTable(): number[][] {
    const [transitions, start, end] = this.ruledScores();
    const nowhere = (): number[] => new Array(this.tags.length + 2).fill(-Infinity);
    const rows = transitions.toArray<number[][]>().map((row, from) => [...row, -Infinity, end.data[from]]);
    // Only the empty sentence goes straight from START to END, and it scores 0.
    return [...rows, [...start.data, -Infinity, 0], nowhere()];
  }

  /** Takes the scores from a table laid out as `toTable` has it. Moves into START and out of END are ignored. */
  loadTable(table: readonly (readonly number[])[]): void {
    const count = this.tags.length;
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

  /** @internal Everything that a path's score is made of. */
  chain(emissions: Tensor, lengths?: Lengths): Chain {
    const [transitions, start, end] = this.ruledScores();
    return makeChain({ emissions, transitions, start, end, tags: this.tags }, lengths);
  }

  private ruledScores(): Tensor[] {
    return [this.transitions, this.start, this.end].map((scores, i) => {
      const penalty = this.penalties[i];
      return penalty ? add(scores, penalty) : scores;
    });
  }

  private pinnedChain(emissions: Tensor, lengths: Lengths, { pinned }: QueryOptions = {}): Chain {
    const chain = this.chain(emissions, lengths);
    return pinned ? restrict(chain, trimLabels("pinned", pinned, chain)) : chain;
  }

  private plainTables(emissions: Tensor, lengths: Lengths, options?: QueryOptions): ReturnType<typeof tablesOf> {
    const chain = noGrad(() => this.pinnedChain(emissions, lengths, options));
    forwardOrFail(chain); // only for its message, should a sentence have no legal path
    return tablesOf(chain);
  }

  private asTags(span: TagSpan | EntitySpan, chain: Chain, sentence: number): TagSpan {
    const length = chain.lengths[sentence];
    const place = (): string => `the span ${JSON.stringify(span)} of sentence ${sentence}`;
    const end = "tags" in span ? span.start + span.tags.length : span.end;
    if (
      !Number.isInteger(span.start) ||
      !Number.isInteger(end) ||
      span.start < 0 ||
      end <= span.start ||
      end > length
    ) {
      throw new Error(`CRF: ${place()} must cover some of its ${length} tokens, and no others`);
    }
    if ("tags" in span) {
      for (const label of span.tags) checkLabel(label, chain, () => `a tag in ${place()}`);
      return span;
    }
    if (!this.scheme) throw new Error(`CRF: ${place()} is an entity, which needs a CRF with a scheme`);
    return spell(span, this.tags, this.scheme, length);
  }

  /** The work is done in float64. The result goes back to the precision that the scores came in. */
  private like(emissions: Tensor, result: Tensor): Tensor {
    return cast(result, widest([emissions, this.transitions, this.start, this.end]));
  }
}

function checkCount(n: number): number {
  if (!Number.isInteger(n) || n < 1) throw new Error(`CRF: n must be a whole number from 1, not ${n}`);
  return n;
}
