// Writes a checkpoint between two epochs, and resumes a run from it.
import { type Contents, pairByName, safetensorsParts, writeSafetensors } from "@backtag/autograd/internal";
import { InputError } from "@backtag/corpus";
import type { Blend } from "@backtag/ner";
import { CheckpointError } from "../errors.js";
import type { Description } from "../model/description.js";
import type { EncoderClass } from "../model/encoder.js";
import { contentsOf, deserialize, type Stored } from "../model/file.js";
import { withNames } from "../names/learn.js";
import { allows, refuseChanges, SETTINGS, type Settings } from "../settings.js";
import { type EpochReport, type ReadyOptions, STORE_PARTS, type TrainOptions } from "./options.js";
import type { TrainingState } from "./state.js";

export interface Progress {
  history: EpochReport[];
  /** Hashes of the inputs that a checkpoint does not hold, and that must be given again. */
  fingerprints: Record<string, number>;
  /** The best epoch's blend. */
  blend: Blend;
  /** The format version of the release that began the run, which decides how its records are read. */
  format: number;
}

export type Checkpoint = Stored & { progress: Progress };

/** Hands a checkpoint to the caller of `train`. Frozen weights are left out: they are large, and the run is given them again. */
export async function sendCheckpoint(state: TrainingState, progress: Progress, options: TrainOptions): Promise<void> {
  const contents = (): Contents =>
    contentsOf("checkpoint", { description: state.model.description, tensors: state.tensors(), progress });
  options[STORE_PARTS]?.(safetensorsParts(contents()));
  await options.onCheckpoint?.(writeSafetensors(contents()));
}

/** Reads a checkpoint and hands it to `use`. An error in either step becomes a `CheckpointError`. */
export function readCheckpoint<Result>(
  bytes: Uint8Array,
  use: (checkpoint: Checkpoint) => Result,
  encoder?: EncoderClass,
): Result {
  try {
    return deserialize("checkpoint", bytes, { encoder }, (stored) =>
      use({ ...stored, progress: readProgress(stored) }),
    );
  } catch (error) {
    throw new CheckpointError((error as Error).message);
  }
}

/** How far the run in a checkpoint has come. */
export function progressIn(checkpoint: Uint8Array): Progress {
  return readCheckpoint(checkpoint, ({ progress }) => progress);
}

/**
 * Checks the options against the checkpoint, and gives its description. Only `epochs` and `patience` may change, since
 * they alter no finished epoch.
 */
export function describeResumed(
  { description }: Checkpoint,
  given: Partial<Settings>,
  options: ReadyOptions,
): Description {
  const { pretrained } = options;
  if (description.settings.pretrainedLayers !== (pretrained?.layers ?? 0))
    throw madeWithAnother("pretrained transformer");
  const vectorSize = options.vectors?.size ?? options.from?.description.vectorSize ?? 0;
  if (description.vectorSize !== vectorSize) throw madeWithAnother("set of vectors");
  const before = { ...description, vocabularies: options.from?.description.vocabularies ?? {} };
  const lists = [description, withNames(before, options.names)].map(({ vocabularies }) => vocabularies.nameList);
  if (lists[0]?.join("\n") !== lists[1]?.join("\n")) throw madeWithAnother("list of names");
  refuseChanges(description.settings, given, (name) => name !== "epochs" && name !== "patience", "the checkpoint");
  return { ...description, pretrained, settings: { ...description.settings, ...given } };
}

/** Copies the checkpoint's tensors into a fresh state, and gives its progress. It refuses another run's checkpoint. */
export function restore({ tensors, progress }: Checkpoint, state: TrainingState, fresh: Progress): Progress {
  for (const [what, value] of Object.entries(fresh.fingerprints)) {
    if (progress.fingerprints[what] !== value) throw madeWithAnother(what);
  }
  for (const [own, saved] of pairByName(state.tensors(), tensors)) own.assign(saved);
  return progress;
}

function madeWithAnother(what: string): InputError {
  return new InputError(`the checkpoint was made with another ${what}`);
}

function readProgress({ progress }: Stored): Progress {
  const stored = progress as Progress & { readsPlainly?: true };
  const { history, fingerprints, blend, format = stored.readsPlainly ? 2 : 1 } = stored;
  const isValid = (report: EpochReport, i: number): boolean =>
    report?.epoch === i + 1 && history[report.bestEpoch - 1]?.epoch === report.bestEpoch && report.bestEpoch <= i + 1;
  const isHistory = Array.isArray(history) && history.every(isValid);
  const isBlend = (["mix", "entityBias", "temperature"] as const).every((name) =>
    allows(SETTINGS[name], blend?.[name]),
  );
  if (isHistory && isBlend) return { history, fingerprints, blend, format };
  throw new Error('its "progress" entry is damaged');
}
