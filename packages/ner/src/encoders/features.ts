// The log-linear encoder: a token's score for a tag is the sum of the weights of its features.
import { Module, moveRows, mul, record, type Tensor, tensor } from "@backtag/autograd";
import type { Sentence, Tokens } from "@backtag/corpus";
import { type EncodedFeatures, FeatureWeights } from "@backtag/crf";
import type { Encoder, EncoderContext, EncoderSettings, Pass } from "./encoder.js";
import { tagSharer } from "./tag-sharing.js";
import { rowFinder, type Templates, templatesOf } from "./templates.js";

/** These limits keep a corpus of millions of tokens, or of hundreds of tags, within a laptop's memory. */
const MAX_COUNTED = 4_000_000;
const MAX_WEIGHTS = 30_000_000;
/** A feature gets weights if it occurs this often. One use inside an entity counts as enough. */
const MIN_COUNT = 3;

export class FeatureEncoder extends Module implements Encoder<EncodedFeatures> {
  readonly ragged = true;
  readonly weights: FeatureWeights;
  /** From sums of weights to scores. */
  readonly shareTags: (sums: Tensor) => Tensor;
  /** Gives the row of each feature of a sentence. */
  private readonly rowsOf: Templates<number>;
  private readonly settings: EncoderSettings;
  /** How often the training set uses each feature. Only the penalty needs it. */
  private uses = new Int32Array(0);

  /** The features that get weights. Most features occur once and outside any entity, and teach little in a large corpus. */
  static vocabularies(sentences: readonly Sentence[], context: EncoderContext): { features: string[] } {
    const tallies = new Map<string, { count: number }>();
    const talliesOf = templatesOf(context, (template) => (value) => {
      const name = template + value;
      if (tallies.size < MAX_COUNTED && !tallies.has(name)) tallies.set(name, { count: 0 });
      return tallies.get(name);
    });
    for (const sentence of sentences) {
      const increments = new Uint8Array(sentence.tokens.length).fill(1);
      for (const { start, end } of sentence.spans) increments.fill(MIN_COUNT, start, end);
      talliesOf(sentence, (found, t) => {
        for (const tally of found) tally.count += increments[t];
      });
    }
    const minCount = context.settings.rareFeatures ? 1 : MIN_COUNT;
    const kept = [...tallies].filter(([, { count }]) => count >= minCount).sort((a, b) => b[1].count - a[1].count);
    return { features: kept.slice(0, MAX_WEIGHTS / context.tags.length).map(([name]) => name) };
  }

  constructor(context: EncoderContext) {
    super();
    this.settings = context.settings;
    this.shareTags = tagSharer(context);
    this.weights = new FeatureWeights(context.vocabularies.features, context.tags.length);
    this.rowsOf = templatesOf(context, rowFinder(context.vocabularies.features));
    this.register("weight", this.weights.weight);
  }

  /** Lists every feature in a batch: token `to[i]` has the feature in row `from[i]`. */
  encode(sentences: readonly Tokens[]): EncodedFeatures {
    const tokens = sentences.reduce((total, sentence) => total + sentence.tokens.length, 0);
    let from = new Int32Array(32 * tokens);
    let count = 0;
    const ends: number[] = []; // for each token, where its features end in `from`
    for (const sentence of sentences) {
      const first = ends.length;
      this.rowsOf(sentence, (rows, t) => {
        if (count + rows.length > from.length) from = enlarged(from, 2 * (count + rows.length));
        for (let i = 0; i < rows.length; i++) from[count++] = rows[i];
        ends[first + t] = count;
      });
    }
    const to = new Int32Array(count);
    for (let token = 0, i = 0; token < ends.length; token++) while (i < ends[token]) to[i++] = token;
    return { from: from.subarray(0, count), to, items: ends.length };
  }

  forward(features: EncodedFeatures, { training, random }: Pass): Tensor {
    const rate = this.settings.featureDropout;
    if (!training || rate === 0) return this.shareTags(this.weights.forward(features)); // [tokens, tags]
    // Dropout: leave some features out, and scale up the others to make up for them.
    const [from, to] = [features.from.slice(), features.to.slice()];
    let kept = 0;
    for (let i = 0; i < from.length; i++) {
      from[kept] = from[i];
      to[kept] = to[i];
      kept += Number(random.next() >= rate); // the next feature overwrites a dropped one
    }
    const scores = this.weights.forward({ ...features, from: from.subarray(0, kept), to: to.subarray(0, kept) });
    return this.shareTags(mul(scores, 1 / (1 - rate)));
  }

  study(sentences: readonly Tokens[]): void {
    if (this.settings.l2 === 0) return;
    this.uses = new Int32Array(this.weights.names.length);
    for (const sentence of sentences) for (const row of this.encode([sentence]).from) this.uses[row]++;
  }

  /** l2/2 · |w|² in each epoch. Each use of a feature pays an equal part, so a step touches only the rows that it uses. */
  penalty({ from }: EncodedFeatures): Tensor | null {
    const { l2 } = this.settings;
    if (l2 === 0) return null;
    const factors = new Map<number, number>();
    for (const row of from) factors.set(row, (factors.get(row) ?? 0) + l2 / 2 / Math.max(this.uses[row], 1));
    return sumOfSquares(this.weights.weight, new Int32Array([...factors.keys()]), [...factors.values()]);
  }
}

function enlarged(list: Int32Array, length: number): Int32Array<ArrayBuffer> {
  const larger = new Int32Array(length);
  larger.set(list);
  return larger;
}

/** An op of our own: Σᵢ factors[i] · |table[rows[i]]|². The gradient of each of those rows is 2 · factor · row. */
function sumOfSquares(table: Tensor, rows: Int32Array, factors: number[]): Tensor {
  const { data, dtype, shape } = table;
  let total = 0;
  rows.forEach((row, i) => {
    for (let at = row * shape[1]; at < (row + 1) * shape[1]; at++) total += factors[i] * data[at] * data[at];
  });
  return record("sumOfSquares", tensor(total, { dtype }), [table], (g) => {
    const weights = factors.map((factor) => 2 * factor * g.item());
    return [{ rows, values: moveRows(table, { from: rows, weights }, rows.length) }];
  });
}
