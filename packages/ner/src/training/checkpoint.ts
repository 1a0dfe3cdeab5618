// How a run is stored between two epochs, and taken up again.
import { type Contents, pairByName, safetensorsParts, writeSafetensors } from "@backtag/autograd/internal";
import { InputError } from "@backtag/corpus";
import type { EncoderClass } from "../encoders/encoder.js";
import { CheckpointError } from "../errors.js";
import type { Blend } from "../model/decoder.js";
import type { Description } from "../model/description.js";
import { contentsOf, deserialize, type Stored } from "../model/file.js";
import { withNames } from "../names/learn.js";
import { faultOf, RULES, refuseChanges, type Settings } from "../settings.js";
import type { Learner } from "./learner.js";
import { type EpochReport, STORE_PARTS, type TrainOptions } from "./options.js";

export interface Progress {
  history: EpochReport[];
  /** Of what a checkpoint does not hold, and must be given again. */
  fingerprints: Record<string, number>;
  /** How many threads share each batch. Another number draws other dropout, and so gives other weights. */
  threads: number;
  /** The best epoch's. */
  blend: Blend;
  /** The format version of the release that began the run, which decides how its records are read. */
  format: number;
}

export type Checkpoint = Stored & { progress: Progress };

/** To the caller of `train`. Frozen weights are left out: they are large, and the run is given them again. */
export async function giveCheckpoint(learner: Learner, progress: Progress, options: TrainOptions): Promise<void> {
  const contents = (): Contents =>
    contentsOf("checkpoint", { description: learner.model.description, tensors: learner.state(), progress });
  options[STORE_PARTS]?.(safetensorsParts(contents()));
  await options.onCheckpoint?.(writeSafetensors(contents()));
}

/** Reads a checkpoint and hands it to `use`. Whatever is wrong in either step is put down to the checkpoint. */
export function readCheckpoint<Result>(
  bytes: Uint8Array,
  use: (checkpoint: Checkpoint) => Result,
  encoder?: EncoderClass,
): Result {
  try {
    return deserialize("checkpoint", bytes, { encoder }, (stored) => use({ ...stored, progress: checked(stored) }));
  } catch (error) {
    throw new CheckpointError((error as Error).message);
  }
}

/** How far the run in a checkpoint has come. */
export function progressIn(checkpoint: Uint8Array): Progress {
  return readCheckpoint(checkpoint, ({ progress }) => progress);
}

/** The checkpoint's description. How long to go on is the one thing that may change, as it alters no epoch that is done. */
export function describeResumed(
  { description }: Checkpoint,
  given: Partial<Settings>,
  options: TrainOptions,
): Description {
  const vectorSize = options.vectors?.size ?? options.from?.description.vectorSize ?? 0;
  if (description.vectorSize !== vectorSize) throw madeWithAnother("set of vectors");
  const before = { ...description, vocabularies: options.from?.description.vocabularies ?? {} };
  const lists = [description, withNames(before, options.names)].map(({ vocabularies }) => vocabularies.nameList);
  if (lists[0]?.join("\n") !== lists[1]?.join("\n")) throw madeWithAnother("list of names");
  refuseChanges(description.settings, given, (name) => name !== "epochs" && name !== "patience", "the checkpoint");
  return { ...description, settings: { ...description.settings, ...given } };
}

/** Brings a fresh learner to where the checkpoint was made, if its run is the same one, and gives the progress there. */
export function restore({ tensors, progress }: Checkpoint, learner: Learner, fresh: Progress): Progress {
  for (const [what, value] of Object.entries(fresh.fingerprints)) {
    if (progress.fingerprints[what] !== value) throw madeWithAnother(what);
  }
  for (const [own, saved] of pairByName(learner.state(), tensors)) own.assign(saved);
  return { ...progress, threads: fresh.threads };
}

function madeWithAnother(what: string): InputError {
  return new InputError(`the checkpoint was made with another ${what}`);
}

function checked({ progress }: Stored): Progress {
  const { history, blend, threads, readsPlainly } = progress as Progress & { readsPlainly?: true };
  const isSound = (report: EpochReport, i: number): boolean =>
    report?.epoch === i + 1 && history[report.bestEpoch - 1]?.epoch === report.bestEpoch && report.bestEpoch <= i + 1;
  const isHistory = Array.isArray(history) && history.every(isSound);
  const isBlend = (["mix", "entityBias", "temperature"] as const).every((name) => !faultOf(RULES[name], blend?.[name]));
  if (isHistory && isBlend && Number.isInteger(threads) && threads > 0) {
    return { format: readsPlainly ? 2 : 1, ...(progress as object) } as Progress;
  }
  throw new Error('its "progress" entry is damaged');
}
