// The table of settings. It gives their types, checks and defaults, the command's flags and help, and the tables of
// docs/training.md.
import { nearestName } from "@backtag/autograd/warnings";
import { InputError } from "@backtag/corpus/errors";

/** model/recipes.ts says what each kind is made of. */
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

/** The facts about a training set that defaults may depend on. */
export interface DataProfile {
  tokens: number;
  types: number;
  /** Whether it has too few entities to hold some out. */
  isSmall: boolean;
  /** Whether each token is a single character, as in much Chinese data. */
  characters: boolean;
  /** Whether some of the sentences were typed without capitals. */
  hasLowerCase: boolean;
  /** Whether there are pretrained vectors. */
  vectors: boolean;
  /** Whether there is a pretrained transformer. */
  pretrained: boolean;
  /** Whether there is a list of names. */
  names: boolean;
}

/** One row of the table. */
export interface Setting<Value = unknown> {
  help: string;
  /** The default, unless the kind of model or a small corpus has another: see training/defaults.ts. */
  default: Value | ((data: DataProfile) => Value);
  /** The default in words, where it is not one value. */
  defaultText?: string;
  /** For a setting that came after format 1: the value that gives the old behaviour. A file that lacks it takes this. */
  inOldFiles?: Value;
  /** A setting with neither `choices` nor `range` is true or false. */
  choices?: readonly string[];
  range?: { min: number; max: number; isWhole: boolean };
}

function choice<Value extends string>(choices: readonly Value[], row: Setting<NoInfer<Value>>): Setting<Value> {
  return { ...row, choices };
}

function whole(min: number, max: number, row: Setting<number>): Setting<number> {
  return { ...row, range: { min, max, isWhole: true } };
}

function real(min: number, max: number, row: Setting<number>): Setting<number> {
  return { ...row, range: { min, max, isWhole: false } };
}

function onOff(row: Setting<boolean>): Setting<boolean> {
  return row;
}

/** A small corpus needs more passes to get as many steps. */
function epochsFor({ tokens }: DataProfile): number {
  return Math.min(Math.max(Math.round(500_000 / tokens), 14), 80);
}

/** The fraction of a large training set that is held out. */
export const DEV_SHARE = 0.1;

const RUN = {
  model: choice(MODEL_KINDS, { default: DEFAULT_KIND, help: "The kind of tagger." }),
  seed: whole(0, Number.MAX_SAFE_INTEGER, { default: 1, help: "The seed of all random choices." }),
  epochs: whole(1, 1e6, {
    default: epochsFor,
    defaultText: "14 to 80, enough for 500,000 tokens in all",
    help: "The maximum number of passes over the training set.",
  }),
  patience: whole(0, 1e6, {
    default: (data) => Math.ceil(epochsFor(data) / 2),
    defaultText: "half the default epochs",
    help: "Stop after this many epochs without a better dev F1. 0 never stops early.",
  }),
  devShare: real(0, 0.9, {
    default: ({ isSmall }) => (isSmall ? 0 : DEV_SHARE),
    defaultText: "0.1; 0 if small",
    help: "The fraction of the training set to hold out when there is no dev set.",
  }),
  finalEpochs: whole(0, 1e6, {
    default: 3,
    inOldFiles: 0,
    help: "After the best epoch is chosen on held-out sentences, train up to this many more epochs on all sentences.",
  }),
  batchSize: whole(1, 1e6, { default: 16, help: "The number of sentences in each step." }),
  optimizer: choice(["adam", "sgd"], { default: "adam", help: "The optimiser: adam or sgd." }),
  lr: real(0, 1000, {
    default: 0.003,
    help: "The network's learning rate. The embedding and feature rates scale with it, unless they are given.",
  }),
  embeddingLr: real(0, 1000, {
    // Vectors are tuned gently, or the training words would drift away from their unseen neighbours.
    default: ({ vectors }) => (vectors ? 0.003 : 0.01),
    defaultText: "0.01; with vectors, 0.003",
    help: "The learning rate of the embeddings.",
  }),
  featureLr: real(0, 1000, { default: 0.04, help: "The learning rate of the feature weights and their transitions." }),
  lrDecay: real(0, 1000, {
    default: ({ vectors, isSmall }) => (vectors && !isSmall ? 0.1 : 0),
    defaultText: "0; 0.1 with vectors, unless small",
    help: "After n epochs, the learning rates are divided by 1 + n times this.",
  }),
  momentum: real(0, 0.999, { default: 0, help: "The momentum of SGD." }),
  clip: real(0, 1e6, { default: 5, help: "The maximum norm of the gradient. 0 is no clipping." }),
  averaging: real(0, 1000, {
    default: 2,
    help: "Evaluate and save a running average of the weights over about this many epochs. 0 is no averaging.",
  }),
};

const REGULARISATION = {
  dropout: real(0, 0.99, { default: 0.5, help: "The fraction of the word LSTM's inputs and outputs to drop." }),
  wordDropout: real(0, 0.99, {
    default: 0.5,
    help: "The chance that a word, character or shape seen once is treated as unknown. It is lower for commoner ones.",
  }),
  featureDropout: real(0, 0.99, {
    default: 0.3,
    defaultText: "0.3; 0.1 without a network",
    help: "The fraction of the features to drop.",
  }),
  rareFeatures: onOff({
    default: false,
    inOldFiles: false,
    help: "Also give weights to features that are seen only once or twice, and never inside an entity.",
  }),
  entitySwap: real(0, 1, {
    default: 0.3,
    help: "The chance that an entity is swapped for another of its type from the training set.",
  }),
  lowerCase: real(0, 1, {
    default: ({ isSmall }) => (isSmall ? 0.25 : 0.1),
    defaultText: "0.1; 0.25 if small",
    inOldFiles: 0,
    help: "The chance that a sentence is put into lower case, so that the model copes with such text.",
  }),
  lowerCaseWeight: real(0, 1, { default: 1, inOldFiles: 1, help: "A lower-cased sentence's weight in the loss." }),
  nameCoverage: real(0, 1, {
    default: 0.5,
    inOldFiles: 0.5,
    help: "Hide matches of a list of names at random, until they cover at most this fraction of the training entities.",
  }),
  l2: real(0, 1000, {
    default: 0,
    defaultText: "0; 0.3 without a network",
    help: "Adds l2/2 times the sum of the squared feature weights to each epoch's loss.",
  }),
  weightDecay: real(0, 100, {
    default: 0,
    inOldFiles: 0,
    help: "Each step shrinks the network's weights, except its embeddings, by this fraction times the learning rate.",
  }),
  recallCost: real(0, 1000, {
    default: 2,
    help: "The margin by which an entity's tags must beat O in the loss. A higher value favours recall.",
  }),
  trainWithRules: onOff({
    default: true,
    defaultText: "on; off with a softmax at each token",
    help: "Apply the BIOES rules in training, as well as in tagging.",
  }),
};

const SIZES = {
  wordSize: whole(1, 2048, {
    default: 64,
    help: "The size of a word's embedding. Pretrained vectors set it to theirs.",
  }),
  charSize: whole(1, 2048, { default: 25, help: "The size of a character's embedding." }),
  charHiddenSize: whole(0, 2048, {
    default: 24,
    defaultText: "24; 0 if tokens are characters",
    help: "The character LSTM's hidden size in each direction. 0 leaves that LSTM out.",
  }),
  shapeSize: whole(0, 2048, { default: 8, help: "The size of the embedding of a word shape such as Xx-d. 0 is none." }),
  caseHint: onOff({
    default: true,
    help: "Let a word's shape also tell whether a capitalised word occurs in lower case in the training set.",
  }),
  shapePatterns: onOff({
    default: false,
    inOldFiles: false,
    help: 'Add features for patterns of neighbouring shapes and words, such as "in Xx".',
  }),
  bigramSize: whole(0, 2048, {
    default: ({ characters }) => (characters ? 32 : 0),
    defaultText: "0; 32 if tokens are characters",
    help: "The size of the embedding of a token paired with the next. 0 is none.",
  }),
  columnSize: whole(1, 2048, { default: 16, help: "The size of the embedding of each extra column." }),
  hiddenSize: whole(1, 2048, { default: 100, help: "The word LSTM's hidden size in each direction." }),
  layers: whole(1, 8, { default: 1, help: "How many word LSTMs are stacked." }),
  networks: whole(1, 32, {
    default: 1,
    inOldFiles: 1,
    help: "How many networks are trained side by side, from different starting weights. Tagging averages their scores.",
  }),
  projectionSize: whole(0, 2048, {
    default: 0,
    inOldFiles: 0,
    help: "A linear layer shrinks a pretrained transformer's vectors to this size. 0 is none.",
  }),
  pretrainedLayers: whole(0, 1000, {
    default: 0,
    inOldFiles: 0,
    help: "How many layers of a pretrained transformer to keep. 0 keeps three quarters of them.",
  }),
  vectorScale: real(0, 1000, {
    default: 1,
    help: "The root mean square that pretrained vectors are scaled to. 0 leaves their scale alone.",
  }),
  tagSharing: real(0, 1, {
    default: 0,
    inOldFiles: 0,
    help: "How much of related tags' scores is added to a tag's score, so that B-PER also trains S-PER and B-LOC.",
  }),
};

const TAGGING = {
  mix: real(0, 1, { default: 0.75, help: "The network's weight in a pooled model's scores." }),
  entityBias: real(-1000, 1000, {
    default: 0,
    help: "Subtracted from the score of O. A higher value finds more entities, including more wrong ones.",
  }),
  temperature: real(0.01, 100, {
    default: 1,
    help: "Divides all scores. A higher value lowers the confidences. It changes no tag, except in a memm.",
  }),
  tune: onOff({
    default: true,
    help: "Tune mix, entity bias and temperature on a dev set of 50 entities or more. Giving any of them turns it off.",
  }),
};

/** The settings under the headings of the help and the docs. */
export const SETTING_GROUPS: Record<string, Record<string, Setting>> = {
  "The run": RUN,
  "Against overfitting": REGULARISATION,
  Sizes: SIZES,
  Tagging: TAGGING,
};

export const SETTINGS = { ...RUN, ...REGULARISATION, ...SIZES, ...TAGGING };

/** What is trained and how. Each setting is an option of `train` and a flag of the command, and is stored in the model. */
export type Settings = {
  [Key in keyof typeof SETTINGS]: Extract<(typeof SETTINGS)[Key]["default"], string | number | boolean>;
};

/** Builds a value for every setting by calling `valueFor`. */
export function mapSettings(valueFor: (setting: Setting, name: string) => unknown): Settings {
  const entries = Object.entries(SETTINGS).map(([name, setting]) => [name, valueFor(setting, name)]);
  return Object.fromEntries(entries);
}

/** Whether a setting shapes the weights, so that a trained model cannot change it. */
export function isFixed(name: string): boolean {
  return name === "model" || name in SIZES;
}

/** A setting's flag without its first two dashes, such as "hidden-size". */
export function flagOf(name: string): string {
  return name.replace(/[A-Z]/g, "-$&").toLowerCase();
}

/** A setting's default, for the help and the docs. */
export function describeDefault({ default: value, defaultText }: Setting): string {
  return defaultText ?? (typeof value === "boolean" ? (value ? "on" : "off") : String(value));
}

export function allows({ choices, range }: Setting, value: unknown): boolean {
  if (choices) return choices.includes(value as string);
  if (!range) return typeof value === "boolean";
  if (typeof value !== "number" || (range.isWhole && !Number.isInteger(value))) return false;
  return value >= range.min && value <= range.max;
}

/** The values that a setting allows, in words. */
export function describeAllowed({ choices, range }: Setting): string {
  if (choices) return `one of ${choices.join(", ")}`;
  return range ? `a ${range.isWhole ? "whole " : ""}number from ${range.min} to ${range.max}` : "true or false";
}

/** Checks the options of `train`, and gives those that are settings. `others` are the names of the rest. */
export function checkSettings(options: object, others: readonly string[]): Partial<Settings> {
  const entries = Object.entries(options).filter(([name, value]) => value !== undefined && !others.includes(name));
  for (const [name, value] of entries) {
    if (!Object.hasOwn(SETTINGS, name)) {
      const meant = nearestName(name, [...Object.keys(SETTINGS), ...others]);
      throw new InputError(`there is no setting called "${name}"${meant ? `; did you mean "${meant}"?` : ""}`);
    }
    const setting = SETTINGS[name as keyof Settings];
    if (!allows(setting, value)) {
      const shown = typeof value === "string" ? `"${value}"` : value;
      throw new InputError(`${name} must be ${describeAllowed(setting)}, not ${shown}`);
    }
  }
  return Object.fromEntries(entries);
}

/** Refuses a change to any setting for which `mustStay` is true. `owner` names the source of the old settings. */
export function refuseChanges(
  old: Settings,
  given: Partial<Settings>,
  mustStay: (name: string) => boolean,
  owner: string,
): void {
  for (const name of Object.keys(given) as (keyof Settings)[]) {
    if (mustStay(name) && given[name] !== old[name]) {
      throw new InputError(`${owner} has ${name} ${old[name]}, and that cannot be changed to ${given[name]}`);
    }
  }
}
