// Every setting of a tagger: what it means, and what it may be.
import { nearestName } from "@backtag/autograd/warnings";
import { InputError } from "@backtag/corpus";

/** model/recipes.ts says what each is made of. */
export const MODEL_KINDS = [
  "pooled",
  "bilstm-crf",
  "lstm-crf",
  "bilstm-softmax",
  "lample",
  "feature-crf",
  "memm",
  "logistic",
] as const;

/** The kinds of tagger. */
export type ModelKind = (typeof MODEL_KINDS)[number];

export const DEFAULT_KIND: ModelKind = "pooled";

/** What is trained and how. Each is an option of `train`, a flag of the command, and stored in the model. */
export interface Settings {
  /** The kind of tagger. */
  model: ModelKind;
  /** Decides every random choice. */
  seed: number;
  /** The most passes over the training set. */
  epochs: number;
  /** Stops after this many epochs without a better dev F1. With 0, it never stops early. */
  patience: number;
  /** The share of the training set to hold out when there is no dev set. */
  devShare: number;
  /** Once held-out sentences have chosen an epoch, its model trains up to this many more on all the sentences. */
  finalEpochs: number;
  /** Sentences in each step. */
  batchSize: number;
  optimizer: "adam" | "sgd";
  /** The learning rate of the network and of the transitions. */
  lr: number;
  /** The learning rate of the embeddings. */
  embeddingLr: number;
  /** The learning rate of the feature weights. */
  featureLr: number;
  /** After n epochs, the learning rates are divided by 1 + n · lrDecay. */
  lrDecay: number;
  /** The momentum of SGD. */
  momentum: number;
  /** The greatest length of a gradient. With 0, there is no clipping. */
  clip: number;
  /** Scores and saves a running average of the weights, over about this many epochs. With 0, the weights themselves. */
  averaging: number;
  /** The share of the word LSTM's inputs and outputs to drop. */
  dropout: number;
  /** The chance that a word seen once is hidden, so that the model learns to cope with unknown words. */
  wordDropout: number;
  /** The share of the features to drop. */
  featureDropout: number;
  /** Whether features that are seen only once or twice, and outside any entity, get weights too. */
  rareFeatures: boolean;
  /** The chance that an entity is swapped for another of its type, each time that its sentence is trained on. */
  entitySwap: number;
  /** The chance that a sentence is put into lower case, each time that it is trained on. */
  lowerCase: number;
  /** How much such a sentence counts in the loss, where any other counts 1. */
  lowerCaseWeight: number;
  /** The most of the training entities that a list of names is seen to cover. Matches are hidden at random to keep to it. */
  nameCoverage: number;
  /** The strength of the L2 penalty on the feature weights. */
  l2: number;
  /** The margin by which an entity's tags must beat O in the loss. It favours recall. */
  recallCost: number;
  /** Whether the BIOES rules hold in training. They always hold in tagging. */
  trainWithRules: boolean;
  /** The size of a word's trained embedding. With pretrained vectors, it is theirs. */
  wordSize: number;
  /** The size of a character's embedding. */
  charSize: number;
  /** The character LSTM's hidden size in each direction. With 0, there is none. */
  charHiddenSize: number;
  /** The size of the embedding of a word's shape. With 0, there is none. */
  shapeSize: number;
  /** Whether a shape also tells if a capitalised word occurs in lower case in the training set. */
  caseHint: boolean;
  /** Whether the features include patterns of neighbouring shapes and words, such as "in Xx". */
  shapePatterns: boolean;
  /** The size of the embedding of a token paired with the next. With 0, there is none. */
  bigramSize: number;
  /** The size of the embedding of each extra column. */
  columnSize: number;
  /** The word LSTM's hidden size in each direction. */
  hiddenSize: number;
  /** How many word LSTMs are stacked. */
  layers: number;
  /** The root mean square that pretrained vectors are scaled to, since it differs by source. With 0, they are left alone. */
  vectorScale: number;
  /** How much of its relatives' scores a tag gets: those of its type, of its prefix, and of any entity. */
  tagSharing: number;
  /** The network's share of a pooled model's scores. The features have the rest. */
  mix: number;
  /** Is taken from the score of O in tagging. More finds more entities, and more wrong ones. */
  entityBias: number;
  /** Divides all scores in tagging. More makes the confidences humbler, and changes no tag. */
  temperature: number;
  /** Whether the last three are chosen on the dev set. It is off by default if one of them is given. */
  tune: boolean;
}

/** The settings that came after format 1. A file that lacks one takes this value, which gives the old behaviour. */
export const ADDED_SETTINGS: Partial<Settings> = {
  finalEpochs: 0,
  lowerCase: 0,
  lowerCaseWeight: 1,
  nameCoverage: 0.5,
  rareFeatures: false,
  shapePatterns: false,
  tagSharing: 0,
};

/** What a setting may be. `fixed` ones shape the weights, so a trained model cannot change them. */
export type Rule = { fixed?: true } & (
  | { type: "choice"; choices: readonly string[] }
  | { type: "boolean" }
  | { type: "integer" | "number"; least: number; most: number }
);

const whole = (least: number, most: number = 1e6): Rule => ({ type: "integer", least, most });
const amount = (most: number = 1000): Rule => ({ type: "number", least: 0, most });
const size = (least: number, most: number = 2048): Rule => ({ ...whole(least, most), fixed: true });

export const RULES: Record<keyof Settings, Rule> = {
  model: { type: "choice", choices: MODEL_KINDS, fixed: true },
  seed: whole(0, Number.MAX_SAFE_INTEGER),
  epochs: whole(1),
  patience: whole(0),
  devShare: amount(0.9),
  finalEpochs: whole(0),
  batchSize: whole(1),
  optimizer: { type: "choice", choices: ["adam", "sgd"] },
  lr: amount(),
  embeddingLr: amount(),
  featureLr: amount(),
  lrDecay: amount(),
  momentum: amount(0.999),
  clip: amount(1e6),
  averaging: amount(),
  dropout: amount(0.99),
  wordDropout: amount(0.99),
  featureDropout: amount(0.99),
  rareFeatures: { type: "boolean" },
  entitySwap: amount(1),
  lowerCase: amount(1),
  lowerCaseWeight: amount(1),
  nameCoverage: amount(1),
  l2: amount(),
  recallCost: amount(),
  trainWithRules: { type: "boolean" },
  wordSize: size(1),
  charSize: size(1),
  charHiddenSize: size(0),
  shapeSize: size(0),
  caseHint: { type: "boolean", fixed: true },
  shapePatterns: { type: "boolean", fixed: true },
  bigramSize: size(0),
  columnSize: size(1),
  hiddenSize: size(1),
  layers: size(1, 8),
  vectorScale: { ...amount(), fixed: true },
  tagSharing: { ...amount(1), fixed: true },
  mix: amount(1),
  entityBias: { type: "number", least: -1000, most: 1000 },
  temperature: { type: "number", least: 0.01, most: 100 },
  tune: { type: "boolean" },
};

export function allows(rule: Rule, value: unknown): boolean {
  if (rule.type === "boolean") return typeof value === "boolean";
  if (rule.type === "choice") return rule.choices.includes(value as string);
  const isNumber = rule.type === "integer" ? Number.isInteger(value) : typeof value === "number";
  return isNumber && (value as number) >= rule.least && (value as number) <= rule.most;
}

/** What a value should have been, or undefined if it is allowed. */
export function faultOf(rule: Rule, value: unknown): string | undefined {
  if (allows(rule, value)) return undefined;
  if (rule.type === "boolean") return "true or false";
  if (rule.type === "choice") return `one of ${rule.choices.join(", ")}`;
  return `a ${rule.type === "integer" ? "whole " : ""}number from ${rule.least} to ${rule.most}`;
}

/** The settings that are given, once they are checked. */
export function checkSettings(given: Record<string, unknown>, others: readonly string[] = []): Partial<Settings> {
  const entries = Object.entries(given).filter(([, value]) => value !== undefined);
  for (const [name, value] of entries) {
    if (!Object.hasOwn(RULES, name)) {
      const meant = nearestName(name, [...Object.keys(RULES), ...others]);
      throw new InputError(`there is no setting called "${name}"${meant ? `; did you mean "${meant}"?` : ""}`);
    }
    const fault = faultOf(RULES[name as keyof Settings], value);
    if (fault)
      throw new InputError(`${name} must be ${fault}, not ${typeof value === "string" ? `"${value}"` : value}`);
  }
  return Object.fromEntries(entries);
}

/** Refuses a setting that is given, is one of the `fixed`, and differs from that of `what`. */
export function refuseChanges(
  old: Settings,
  given: Partial<Settings>,
  isFixed: (name: keyof Settings) => boolean,
  what: string,
): void {
  for (const name of Object.keys(given) as (keyof Settings)[]) {
    if (isFixed(name) && given[name] !== old[name]) {
      throw new InputError(`${what} has ${name} ${old[name]}, and that cannot be changed to ${given[name]}`);
    }
  }
}
