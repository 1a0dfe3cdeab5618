import type { Bytes } from "@backtag/autograd";
import { checkOptions, writeSafetensors } from "@backtag/autograd/internal";
import {
  InputError,
  judgeable,
  LIMITS,
  type Name,
  type Scores,
  type Sentence,
  score,
  sentenceOf,
  sentenceStarts,
  type TagInput,
} from "@backtag/corpus";
import { strongestMoves } from "@backtag/crf/internal";
import { FeatureEncoder } from "./encoders/features.js";
import { Decoder } from "./model/decoder.js";
import type { Description } from "./model/description.js";
import { contentsOf, deserialize, type LoadOptions } from "./model/file.js";
import { lastChange, Model } from "./model/model.js";
import { bySentence, joinReadings } from "./model/passages.js";
import { scoreInChunks } from "./model/scores.js";
import { pinnerOf } from "./names/pins.js";
import type { Settings } from "./settings.js";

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

/** How to tag. */
export interface TagOptions {
  /** Also lists this many of the likeliest readings. */
  nBest?: number;
  /** Names that are entities of their type wherever they occur. Give the same array each time, as it is indexed once. */
  force?: readonly Name[];
  /** Names that are never part of an entity of their type or, without a type, of any. */
  forbid?: readonly Name[];
}

/** What a model has learned most firmly. */
export interface Strongest {
  /** Tag after tag, the features with the greatest weights. */
  features: { tag: string; feature: string; weight: number }[];
  /** The legal moves with the greatest scores. */
  transitions: { from: string; to: string; weight: number }[];
}

/** A trained model. `train` makes one, and `Tagger.load` opens one. */
export class Tagger {
  /** @internal */
  readonly model: Model;
  /** @internal The model's, with the blend that was chosen for it. */
  readonly description: Description;
  private latest?: { changedAt: number; decoder: Decoder };

  /** @internal */
  constructor(model: Model, changes?: Partial<Settings>) {
    this.model = model;
    this.description = { ...model.description, settings: { ...model.description.settings, ...changes } };
  }

  /** Opens what `save` gave. */
  static load(bytes: Uint8Array | ArrayBuffer, options: LoadOptions = {}): Tagger {
    checkOptions("Tagger.load", options, ["file", "encoder"]);
    const view = typeof bytes === "string" || ArrayBuffer.isView(bytes) ? bytes : new Uint8Array(bytes);
    return new Tagger(
      deserialize("model", view, options, (stored) =>
        new Model(stored.description, { blank: true }).adopt(stored.tensors),
      ),
    );
  }

  /** The whole model as the bytes of one safetensors file. */
  save(): Bytes {
    return writeSafetensors(
      contentsOf("model", { description: this.description, tensors: this.model.namedParameters() }),
    );
  }

  /** What it was trained with. */
  get settings(): Settings {
    return { ...this.description.settings };
  }

  /** The entity types that it knows. */
  get types(): string[] {
    return [...this.description.types];
  }

  /** A text cut into tokens as `tag` would cut it, for you to add `tokenVectors` or `columns` to. */
  tokenize(text: string): Required<Pick<Sentence, "text" | "tokens" | "offsets">> {
    return sentenceOf(text, this.description.splitting);
  }

  /** Finds the entities in a text of any number of sentences, or in one sentence's tokens. */
  tag(input: TagInput, options?: TagOptions): Tagged {
    return this.tagAll([input], options)[0];
  }

  /** The same as `tag` on each input, and much faster. */
  tagAll(inputs: readonly TagInput[], options: TagOptions = {}): Tagged[] {
    const { nBest, force, forbid } = checkOptions("tag", options, ["nBest", "force", "forbid"]);
    const decoder = this.decoder();
    const sentences = inputs.map((input) => sentenceOf(input, this.description.splitting));
    const long = sentences.find(({ tokens }) => tokens.length * (nBest ?? 0) > LIMITS.tokensInReadings);
    if (long) {
      const most = Math.floor(LIMITS.tokensInReadings / long.tokens.length);
      throw new InputError(
        `a text of ${long.tokens.length} tokens can have at most ${most} readings listed, not ${nBest}`,
      );
    }
    const pins = (force || forbid) && sentences.map(pinnerOf(this.model, force, forbid));
    const starts = sentences.map((sentence, i) =>
      typeof inputs[i] === "string" ? sentenceStarts(sentence, this.description.splitting, pins?.[i].matches) : [0],
    );
    const labels = pins?.flatMap((pin, i) => starts[i].map((start, j) => pin.labels.slice(start, starts[i][j + 1])));
    const found = bySentence(sentences, starts, (parts) =>
      Array.from(scoreInChunks(this.model, parts), (scored) =>
        decoder.readings(scored, nBest, labels?.splice(0, scored.lengths.length)),
      ).flat(),
    ).map((ofSentences, i) => joinReadings(ofSentences, starts[i], nBest));

    return sentences.map((sentence, i) => {
      const { text, offsets } = sentence;
      const readings = found[i].map(({ spans, confidences, probability }) => {
        const entities = spans.map((span, j): Entity => {
          const [start, end] = [offsets[span.start][0], offsets[span.end - 1][1]];
          return { type: span.type, start, end, text: text.slice(start, end), confidence: confidences[j] };
        });
        return { entities, probability };
      });
      return {
        ...sentence,
        spans: found[i][0].spans,
        entities: readings[0].entities,
        ...(nBest && { nBest: readings }),
      };
    });
  }

  /** Tags labelled sentences and scores the result, as `score` does. */
  evaluate(gold: readonly Sentence[]): Scores {
    return score(gold, judgeable(gold, this.decoder().predict(gold)));
  }

  /** The `count` features that speak most for each tag (none, if it has no features), and the best-liked transitions. */
  strongest(count: number = 10): Strongest {
    const { members, tags } = this.model;
    const features = members.flatMap(({ encoder }) => {
      if (!(encoder instanceof FeatureEncoder)) return [];
      const shared = encoder.share(encoder.weights.weight.detach());
      return tags.flatMap((tag, id) =>
        encoder.weights.strongest(id, count, shared).map((entry) => ({ tag, ...entry })),
      );
    });
    return { features, transitions: strongestMoves(this.decoder().crf, count) };
  }

  /** @internal It is made afresh if the model has gone on training. */
  decoder(): Decoder {
    const changedAt = lastChange(this.model.members.flatMap(({ crf }) => [crf.transitions, crf.start, crf.end]));
    if (this.latest?.changedAt !== changedAt) {
      this.latest = { changedAt, decoder: new Decoder(this.model, this.description.settings) };
    }
    return this.latest.decoder;
  }
}
