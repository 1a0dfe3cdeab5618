// From the files and flags of `backtag train` to the arguments of `train`.
import { InputError, reviewCorpus, type Sentence } from "@backtag/corpus";
import type { TrainOptions } from "@backtag/toolkit";
import { type CorpusFlags, settingsIn } from "../flags.js";
import { checkSameColumns, readCorpus } from "../io/corpora.js";
import { bratPartnerOf } from "../io/files.js";
import { listFiles } from "../io/folders.js";
import { loadModel } from "../io/models.js";
import { readNames } from "../io/names.js";
import { counted, note, warn } from "../io/output.js";
import { findVectors, loadVectors, type VectorFlags } from "./vectors.js";

export type InputFlags = CorpusFlags &
  VectorFlags & {
    dev?: string[];
    names?: string[];
    from?: string;
    pretrained?: string;
  };

/** The files of each corpus, and all that the run will read. */
export type Inputs = Record<"train" | "dev" | "all", string[]>;

export function findInputs(paths: string[], flags: InputFlags): Inputs {
  const others = [findVectors(flags), flags.from, ...(flags.names ?? [])].filter((path) => path !== undefined);
  const dev = listFiles(flags.dev?.filter((path) => path !== "none") ?? [], { except: others });
  const train = listFiles(paths, { except: [...others, ...dev] });
  const corpora = [...train, ...dev];
  return { train, dev, all: [...corpora, ...corpora.flatMap((path) => bratPartnerOf(path) ?? []), ...others] };
}

export async function readInputs(inputs: Inputs, flags: InputFlags): Promise<[Sentence[], TrainOptions]> {
  const from = flags.from === undefined ? undefined : (await loadModel(flags.from)).tagger;
  const remembered = from?.description.featureColumns;
  const { sentences, files } = await readCorpus(inputs.train, flags, { remembered });
  const columns = from?.description.columns;
  if (columns !== undefined && columns !== (sentences[0].columns?.length ?? 0)) {
    const cause = `it takes ${columns} extra input columns; name as many with --feature-columns`;
    throw new InputError(cause, { file: flags.from });
  }
  const held = await readCorpus(inputs.dev, flags, { remembered });
  for (const file of held.files) checkSameColumns(files[0], file);
  for (const warning of reviewCorpus(sentences, held.sentences, from?.types)) warn(warning);
  const dev = flags.dev && (inputs.dev.length > 0 ? held.sentences : "none");
  const names = await readNames(flags.names, flags);
  if (names) note(`The list has ${counted(names.length, "name")}.`);
  const vectors = await loadVectors(sentences, flags);
  const { pretrained, featureColumns } = flags;
  if (pretrained !== undefined) (await import("./pretrained.js")).findPretrainedWithProgress();
  return [sentences, { ...settingsIn(flags), dev, vectors, names, from, pretrained, featureColumns }];
}
