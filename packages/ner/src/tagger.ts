import { LIMITS } from "./corpus/limits.js";
import { InputError } from "./errors.js";
import { readFile, writeFile } from "./model/file.js";
import { Model } from "./model/model.js";
import { batchesOf, evaluate, spansOf } from "./model/predict.js";
import { type Strongest, strongestOf } from "./model/strongest.js";
import type { Scores } from "./scoring.js";
import type { Sentence, Span, Tokens } from "./sentence.js";
import type { Settings } from "./settings.js";
import { tokenize } from "./text/tokenize.js";

/** A name in a text: `text.slice(start, end)`. */
export interface Entity {
  type: string;
  start: number;
  end: number;
  text: string;
  /** The model's probability that exactly these tokens are an entity of this type, summed over all ways to tag the rest. */
  confidence: number;
}

/** One way to tag a text. */
export interface Reading {
  entities: Entity[];
  /** The model's probability of this whole reading. */
  probability: number;
}

/** A text with its entities. It is also a `Sentence`, so it can be scored, written out, or corrected and trained on. */
export interface Tagged extends Sentence {
  text: string;
  offsets: [number, number][];
  entities: Entity[];
  /** With the `nBest` option, the likeliest readings, best first. */
  nBest?: Reading[];
}

/** Raw text, which is split as the training data was; or its tokens; or a sentence with tokens and extra columns. */
export type TagInput = string | readonly string[] | Omit<Sentence, "spans">;

/** How to tag. */
export interface TagOptions {
  /** Also lists this many of the likeliest readings. */
  nBest?: number;
}

/** A trained model. `train` makes one, and `Tagger.load` opens one. */
export class Tagger {
  /** @internal */
  constructor(/** @internal */ readonly model: Model) {}

  /** Opens what `save` gave. `file` is the name to use if something is wrong with it. */
  static load(bytes: Uint8Array | ArrayBuffer, { file }: { file?: string } = {}): Tagger {
    const view = ArrayBuffer.isView(bytes) ? bytes : new Uint8Array(bytes);
    return readFile(
      "model",
      view,
      file,
      ({ description, tensors }) => new Tagger(Model.withWeights(description, tensors)),
    );
  }

  /** The whole model as the bytes of one safetensors file. */
  save(): Uint8Array {
    return writeFile("model", {
      description: { ...this.model.description, settings: this.settings },
      tensors: this.model.namedParameters(),
    });
  }

  /** What it was trained with. */
  get settings(): Settings {
    return { ...this.model.description.settings, ...this.model.blend };
  }

  /** The entity types that it knows. */
  get types(): string[] {
    return [...this.model.description.types];
  }

  /** Finds the entities in one sentence, or a few. */
  tag(input: TagInput, options?: TagOptions): Tagged {
    return this.tagAll([input], options)[0];
  }

  /** The same as `tag` on each input, and much faster. */
  tagAll(inputs: readonly TagInput[], { nBest }: TagOptions = {}): Tagged[] {
    const { model } = this;
    const sentences = inputs.map((input) => this.sentenceOf(input));
    const answers = [...batchesOf(model, sentences)].flatMap((batch) =>
      model.ask(batch, (crf, emissions, lengths) => {
        const ranked =
          nBest === undefined
            ? crf.decode(emissions, lengths).map((best) => [{ ...best, probability: Number.NaN }])
            : crf.nBest(emissions, lengths, { n: nBest });
        const readings = ranked.map((paths) =>
          paths.map(({ path, probability }) => ({ spans: spansOf(model, path), probability })),
        );
        const spans = readings.map((ofSentence) => ofSentence.flatMap((reading) => reading.spans));
        return crf.spanProbabilities(emissions, lengths, { spans }).map((chances, i) => ({
          readings: readings[i],
          confidences: new Map(spans[i].map((span, j) => [span, chances[j]])),
        }));
      }),
    );

    return sentences.map((sentence, i) => {
      const { readings, confidences } = answers[i];
      const entityOf = (span: Span): Entity => {
        const [start, end] = [sentence.offsets[span.start][0], sentence.offsets[span.end - 1][1]];
        return {
          type: span.type,
          start,
          end,
          text: sentence.text.slice(start, end),
          confidence: confidences.get(span) as number,
        };
      };
      const all = readings.map(({ spans, probability }) => ({ entities: spans.map(entityOf), probability }));
      return { ...sentence, spans: readings[0].spans, entities: all[0].entities, ...(nBest ? { nBest: all } : {}) };
    });
  }

  /** Tags labelled sentences and scores the result, as `score` does. */
  evaluate(gold: readonly Sentence[]): Scores {
    return evaluate(this.model, gold);
  }

  /** The `count` features that speak most for each tag (none, if it has no features), and the best-liked transitions. */
  strongest(count: number = 10): Strongest {
    return strongestOf(this.model, count);
  }

  /** @internal */
  sentenceOf(input: TagInput): Tokens & Pick<Tagged, "text" | "offsets"> {
    const { splitting } = this.model.description;
    const given = typeof input === "string" ? { text: input, ...tokenize(input, splitting) } : input;
    const { tokens, columns, text, offsets } = (Array.isArray(given) ? { tokens: given } : { ...given }) as Sentence;
    if (!Array.isArray(tokens) || !tokens.every((token) => typeof token === "string")) {
      throw new InputError("only a string, a list of tokens or a sentence with tokens can be tagged");
    }
    if (tokens.length > LIMITS.tokensInSentence) {
      throw new InputError(
        `this text has ${tokens.length} tokens, and the limit is ${LIMITS.tokensInSentence}; split it into sentences`,
      );
    }
    const place =
      text !== undefined && offsets ? { text, offsets } : joined(tokens, splitting.unit === "words" ? " " : "");
    return { ...place, tokens, ...(columns ? { columns } : {}) };
  }
}

function joined(tokens: readonly string[], separator: string): Pick<Tagged, "text" | "offsets"> {
  let next = 0;
  const offsets = tokens.map((token): [number, number] => {
    const start = next;
    next += token.length + separator.length;
    return [start, start + token.length];
  });
  return { text: tokens.join(separator), offsets };
}
