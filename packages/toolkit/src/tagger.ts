import { type Bytes, withoutArena } from "@backtag/autograd";
import { checkOptions, writeSafetensors } from "@backtag/autograd/internal";
import {
  InputError,
  judgeable,
  LIMITS,
  type Scores,
  type Sentence,
  score,
  sentenceOf,
  sentenceStarts,
  type TagInput,
  type Tokens,
} from "@backtag/corpus";
import type { Label } from "@backtag/crf";
import { strongestMoves } from "@backtag/crf/internal";
import { FeatureEncoder } from "@backtag/ner";
import { goldFor, type Labelled, rememberResult } from "./labelled.js";
import type { Description } from "./model/description.js";
import { contentsOf, deserialize, type LoadOptions } from "./model/file.js";
import { TaggerModel } from "./model/model.js";
import { bySentence, joinReadings } from "./model/passages.js";
import { readingsOf, TaggerDecoder } from "./model/scores.js";
import { pin, withForced } from "./names/pins.js";
import { type NameOrPattern, type RuleTable, ruleTableOf } from "./names/rules.js";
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
  /** Names that are entities of their type wherever they occur. The model need not have the type. */
  force?: readonly NameOrPattern[];
  /** Names that are never part of an entity of their type or, without a type, of any. */
  forbid?: readonly NameOrPattern[];
  /** @internal Both lists as the command has indexed them, once for all its threads. */
  ruleTable?: RuleTable;
}

/** Words with a space between them, or a clause of a script without spaces. */
const RUNNING_TEXT = /\S[ \t\r\n]+\S|[^\s。！？，][。！？，]/;

/** A model's greatest weights. */
export interface Strongest {
  /** Tag after tag, the features with the greatest weights, of those that favour no other tag more. */
  features: { tag: string; feature: string; weight: number }[];
  /** The legal moves with the greatest scores. */
  transitions: { from: string; to: string; weight: number }[];
}

/** A trained model. `train` makes one, and `Tagger.load` opens one. */
export class Tagger {
  /** @internal */
  readonly model: TaggerModel;
  /** @internal The model's description, with the blend that was chosen for tagging. */
  readonly description: Description;
  private latest?: { changedAt: number; decoder: TaggerDecoder };

  /** @internal */
  constructor(model: TaggerModel, changes?: Partial<Settings>) {
    this.model = model;
    this.description = { ...model.description, settings: { ...model.description.settings, ...changes } };
  }

  /** Opens what `save` gave. */
  static load(bytes: Uint8Array | ArrayBuffer, options: LoadOptions = {}): Tagger {
    checkOptions("Tagger.load", options, ["file", "encoder"]);
    const view = typeof bytes === "string" || ArrayBuffer.isView(bytes) ? bytes : new Uint8Array(bytes);
    return new Tagger(
      deserialize("model", view, options, (stored) =>
        new TaggerModel(stored.description, { blank: true }).adopt(stored.tensors),
      ),
    );
  }

  /** The whole model as the bytes of one safetensors file. */
  save(path?: never): Bytes {
    if (path !== undefined) throw new InputError("save takes no path; write the bytes that it returns");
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
    const text = Array.isArray(input) && input.find((item) => RUNNING_TEXT.test(item));
    if (text) {
      const cause = `a list is one sentence's tokens, and ${JSON.stringify(text.slice(0, 60))} looks like a text`;
      throw new InputError(`tag: ${cause}; use tagAll(texts) for several texts, or tag({ tokens }) if it is a token`);
    }
    return this.tagAll([input], options)[0];
  }

  /** The same as `tag` on each input, and much faster. */
  tagAll(inputs: readonly TagInput[], options: TagOptions = {}): Tagged[] {
    if (!Array.isArray(inputs)) {
      throw new InputError("tagAll takes an array of inputs; use tag(text), or [...texts]");
    }
    const { nBest, force, forbid, ruleTable } = checkOptions("tag", options, ["nBest", "force", "forbid", "ruleTable"]);
    const { model, description } = this;
    const decoder = this.decoder();
    const table = force || forbid ? ruleTableOf(description, force ?? [], forbid ?? []) : ruleTable;
    const pinned = Array.from(inputs, (input) => {
      const sentence = sentenceOf(input, description.splitting);
      checkColumns(description, sentence);
      if (table) return pin(model, table, sentence, typeof input === "string");
      return { sentence, forced: [], labels: sentence.tokens.map((): Label => null) };
    });
    const sentences = pinned.map(({ sentence }) => sentence);
    const long = sentences.find(({ tokens }) => tokens.length * (nBest ?? 0) > LIMITS.tokensInReadings);
    if (long) {
      const most = Math.floor(LIMITS.tokensInReadings / long.tokens.length);
      throw new InputError(
        `a text of ${long.tokens.length} tokens can have at most ${most} readings listed, not ${nBest}`,
      );
    }
    const starts = pinned.map(({ sentence, forced }, i) =>
      typeof inputs[i] === "string" ? sentenceStarts(sentence, description.splitting, forced) : [0],
    );
    const hasPins = table || sentences.some(({ tokens }) => tokens.some(isBlank));
    const labels = (hasPins ? pinned : undefined)?.flatMap(({ sentence: { tokens }, labels }, i) => {
      // An entity may run across a blank token, but cannot begin or end with one.
      const ofBlank = (): Label => model.tags.flatMap((tag, id) => (/^[OI]/.test(tag) ? id : []));
      const all = labels.map((label, t) => label ?? (isBlank(tokens[t]) ? ofBlank() : null));
      return starts[i].map((start, j) => all.slice(start, starts[i][j + 1]));
    });
    const found = bySentence(sentences, starts, (parts) => readingsOf(decoder, parts, nBest, labels)).map(
      (ofSentences, i) =>
        joinReadings(ofSentences, starts[i], nBest).map((reading) =>
          table ? withForced(reading, pinned[i].forced, description.types) : reading,
        ),
    );

    return sentences.map((sentence, i) => {
      const { text, offsets } = sentence;
      const readings = found[i].map(({ spans, confidences, probability }) => {
        const entities = spans.map((span, j): Entity => {
          const [start, end] = [offsets[span.start][0], offsets[span.end - 1][1]];
          return { type: span.type, start, end, text: text.slice(start, end), confidence: confidences[j] };
        });
        return { entities, probability };
      });
      return rememberResult({
        ...sentence,
        spans: found[i][0].spans,
        entities: readings[0].entities,
        ...(nBest && { nBest: readings }),
      });
    });
  }

  /** Tags labelled sentences and scores the result, as `score` does. */
  evaluate(records: readonly Labelled[], options?: never): Scores {
    if (options) throw new InputError("evaluate takes no options; see assess");
    const gold = goldFor(this, records);
    return score(gold, judgeable(gold, this.decoder().predict(gold)));
  }

  /** The `count` features with the greatest weights for each tag, if it has features, and the strongest transitions. */
  strongest(count: number = 10): Strongest {
    const { members, tags } = this.model;
    const features = members.flatMap(({ encoder }) => {
      if (!(encoder instanceof FeatureEncoder)) return [];
      const shared = encoder.shareTags(encoder.weights.weight.detach());
      // Related tags share weights, so a feature that is strong for one of them is strong for them all.
      const own = tags.map((): Strongest["features"] => []);
      encoder.weights.names.forEach((feature, row) => {
        const weights = shared.data.subarray(row * tags.length, (row + 1) * tags.length);
        const weight = Math.max(...weights);
        const id = weights.indexOf(weight);
        own[id].push({ tag: tags[id], feature, weight });
      });
      return own.flatMap((entries) => entries.sort((a, b) => b.weight - a.weight).slice(0, count));
    });
    return { features, transitions: strongestMoves(this.decoder().crf, count) };
  }

  /** @internal The decoder is made again if training has changed the transitions since the last call. */
  decoder(): TaggerDecoder {
    const tables = this.model.members.flatMap(({ crf }) => [crf.transitions, crf.start, crf.end]);
    const changedAt = Math.max(...tables.map(({ storage }) => storage.changedAt));
    if (this.latest?.changedAt !== changedAt) {
      this.latest = {
        changedAt,
        decoder: withoutArena(() => new TaggerDecoder(this.model, this.description.settings)),
      };
    }
    return this.latest.decoder;
  }
}

function isBlank(token: string): boolean {
  return token.trim() === "";
}

/** Refuses a sentence that lacks the extra columns that the model was trained with. */
export function checkColumns(description: Description, { tokens, columns = [] }: Tokens): void {
  const given = columns.slice(0, description.columns).filter((column) => column?.length === tokens.length).length;
  if (tokens.length === 0 || given === description.columns) return;
  const cause = `extra input columns: the model was trained with ${description.columns} and is given ${given}`;
  throw new InputError(`${cause}; give { tokens, columns }, with a value for each token in each column`);
}
