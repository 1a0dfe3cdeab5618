// A training run between two epochs: how one begins, and how it is stored in a checkpoint and taken up again.
import { pairByName } from "@backtag/autograd/internal";
import { InputError } from "../errors.js";
import type { Description } from "../model/description.js";
import { deserialize, serialize } from "../model/file.js";
import type { Blend, Model } from "../model/model.js";
import type { Sentence } from "../sentence.js";
import { countTypes } from "../sentence.js";
import { faultOf, RULES } from "../settings.js";
import { checkSentences, fingerprint, holdOut } from "./data.js";
import { Learner } from "./learner.js";
import { addVocabularies, outline, refuseChanges, type Start, startingModel } from "./setup.js";

/** How one epoch went. */
export interface EpochReport {
  /** From 1. */
  epoch: number;
  /** The mean loss of a sentence. */
  loss: number;
  /** From 0 to 100, or null without a dev set. */
  devF1: number | null;
  /** The epoch whose weights are kept so far. */
  bestEpoch: number;
  /** The time of the training pass alone. */
  seconds: number;
  tokensPerSecond: number;
}

export interface Progress {
  history: EpochReport[];
  /** Of what a checkpoint does not hold, and must be given again. */
  fingerprints: Record<string, number>;
}

export interface Run {
  train: readonly Sentence[];
  dev: readonly Sentence[];
  learner: Learner;
  progress: Progress;
}

export interface RunInputs extends Start {
  sentences: readonly Sentence[];
  dev?: readonly Sentence[] | "none";
}

function split({ sentences, dev }: RunInputs, { settings, columns }: Description): Pick<Run, "train" | "dev"> {
  const kept = sentences.filter(({ tokens }) => tokens.length > 0);
  if (dev === undefined) return holdOut(kept, settings);
  if (dev !== "none") checkSentences("dev", dev, columns);
  return { train: kept, dev: dev === "none" ? [] : dev };
}

function fingerprintsOf({ train, dev }: Pick<Run, "train" | "dev">, model: Model): Progress["fingerprints"] {
  const vectors = model.namedParameters().get("network.vectors.weight")?.data ?? [];
  let weightedSum = 0;
  for (let i = 0; i < vectors.length; i++) weightedSum += (1 + (i % 997)) * vectors[i];
  return { "training set": fingerprint(train), "dev set": fingerprint(dev), "set of vectors": weightedSum };
}

export function beginRun(inputs: RunInputs): Run {
  const outlined = outline(inputs.sentences, inputs);
  const data = split(inputs, outlined);
  const description = addVocabularies(outlined, data.train, inputs);
  if (description.types.length === 0) throw new InputError("the training set has no entities to learn from");
  const model = startingModel(description, inputs);
  return {
    ...data,
    learner: new Learner(model),
    progress: { history: [], fingerprints: fingerprintsOf(data, model) },
  };
}

/** Frozen weights are left out: they are large, and the run is given them again. */
export function writeCheckpoint({ learner, progress }: Run): Uint8Array {
  return serialize("checkpoint", {
    description: learner.model.description,
    tensors: learner.state(),
    progress: { ...progress, blend: learner.best.blend },
  });
}

/** A checkpoint's progress also has the best epoch's blend. */
function checkProgress(stored: unknown): Progress & { blend: Blend } {
  const progress = stored as Progress & { blend: Blend };
  const { history, blend } = progress;
  const isSound = (report: EpochReport, i: number): boolean =>
    report?.epoch === i + 1 && history[report.bestEpoch - 1]?.epoch === report.bestEpoch && report.bestEpoch <= i + 1;
  const isBlend = (["mix", "entityBias", "temperature"] as const).every((name) => !faultOf(RULES[name], blend?.[name]));
  if (!Array.isArray(history) || !history.every(isSound) || !isBlend)
    throw new Error('its "progress" entry is damaged');
  return progress;
}

export function resumeRun(inputs: RunInputs, checkpoint: Uint8Array): Run {
  return deserialize("checkpoint", checkpoint, undefined, (stored) => {
    const { given } = inputs;
    const { blend, ...progress } = checkProgress(stored.progress);
    // How long to go on is the one thing that does not change the epochs already done.
    refuseChanges(
      stored.description.settings,
      given,
      (name) => name !== "epochs" && name !== "patience",
      "the checkpoint",
    );
    const description = { ...stored.description, settings: { ...stored.description.settings, ...given } };
    const changed = (what: string): InputError => new InputError(`the checkpoint was made with another ${what}`);
    if (description.vectorSize !== (inputs.vectors?.size ?? inputs.from?.description.vectorSize ?? 0))
      throw changed("set of vectors");

    const data = split(inputs, description);
    const learner = new Learner(startingModel(description, inputs));
    for (const [what, value] of Object.entries(fingerprintsOf(data, learner.model))) {
      if (progress.fingerprints[what] !== value) throw changed(what);
    }
    if (![...countTypes(data.train).keys()].every((type) => description.types.includes(type)))
      throw new Error('its "types" entry is damaged');
    for (const [own, saved] of pairByName(learner.state(), stored.tensors)) own.assign(saved);
    learner.best.blend = blend;
    return { ...data, learner, progress };
  });
}

/** How many epochs of work a checkpoint holds. */
export function epochsIn(checkpoint: Uint8Array): number {
  return deserialize("checkpoint", checkpoint, undefined, ({ progress }) => checkProgress(progress).history.length);
}
