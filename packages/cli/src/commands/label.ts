import { readFileSync } from "node:fs";
import type { AddressInfo } from "node:net";
import { InputError, tokenize } from "@backtag/corpus";
import { type Disk, type PoolRecord, type RemoteLearner, Session, Store, serve, TypeList } from "@backtag/label";
import type { TrainOptions } from "@backtag/toolkit";
import { settingsIn } from "../flags.js";
import { nameOf } from "../io/files.js";
import { listFiles } from "../io/folders.js";
import { readNames } from "../io/names.js";
import { counted, note, print, warn } from "../io/output.js";
import { identityOf, lockOutput, prepareOutputs, writeAtomically } from "../io/saving.js";
import { readPool } from "../label/pool.js";
import type { callLearner } from "../label/tasks.js";
import { type InputFlags, isRaw } from "../tag/inputs.js";
import { markLongNumbers, toJson } from "../tag/numbers.js";
import { startThread } from "../threads/start.js";
import { findVectors, loadVectors, type VectorFlags } from "../train/vectors.js";

type LabelFlags = InputFlags &
  VectorFlags & {
    out: string;
    modelOut?: string;
    types?: string;
    port?: number;
    names?: string[];
    pretrained?: string;
    seed?: number;
  };

const DISK: Disk = {
  replace: writeAtomically,
  parse: (line) => JSON.parse(markLongNumbers(line)),
  stringify: toJson,
  warn,
};

/** `backtag label POOL... --out LABELS` */
export async function run(given: string[], flags: LabelFlags): Promise<void> {
  const { out, modelOut = `${out.replace(/\.(nd)?jsonl?$/i, "")}.model` } = flags;
  if (out === "" || out === "-") throw new InputError(`--out needs the name of a file, not "${out}"`);
  const others = [findVectors(flags), ...(flags.names ?? [])].filter((path) => path !== undefined);
  const ours = [out, `${out}.types`, `${out}.torn`];
  const paths = listFiles(given, { isRaw: isRaw(flags), except: [...ours, modelOut, ...others] });
  if ([...given, ...others].some((path) => identityOf(path) === identityOf(out))) {
    throw new InputError("it is also an input of this run; give --out another name", { file: out });
  }
  const checkModelOut = (): void => prepareOutputs([[modelOut, "model"]], [...paths, ...others, ...ours]);
  lockOutput(out, "labelling into");
  checkModelOut();

  const pool = await readPool(paths, flags);
  if (pool.length === 0) throw new InputError("the pool has no text to label", { file: given.map(nameOf).join(", ") });
  const names = await readNames(flags.names, flags);
  const store = new Store(out, DISK);
  const learner = await startLearner([...pool, ...store.all()], flags, names);
  const types = new TypeList(`${out}.types`, DISK);
  types.add(flags.types?.split(",").flatMap((name) => types.current(name.trim()) || []) ?? []);
  const model = {
    path: modelOut,
    command: `backtag tag ${/^[\w./:\\-]+$/.test(modelOut) ? modelOut : JSON.stringify(modelOut)}`,
    write(bytes: Uint8Array): void {
      checkModelOut();
      writeAtomically(modelOut, bytes);
    },
  };
  const isPretrained = flags.pretrained !== undefined;
  const session = new Session({ pool, store, types, learner, model, names, seed: flags.seed, isPretrained });

  // The build puts this module in dist/command/, and the page in dist/.
  const server = await serve(session, readFileSync(new URL("../label.html", import.meta.url), "utf8"), flags.port ?? 0);
  // Answers are written synchronously, so a handler never runs in the middle of one. Exiting removes the lock.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit());
  const { accepted, left } = session.state().counts;
  note(`${out} has ${counted(accepted, "labelled record")}, and the pool has ${left} more.`);
  print(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
  note("Open that address in a browser. Each answer is saved at once, and Ctrl-C stops the server.");
}

async function startLearner(
  records: PoolRecord[],
  flags: LabelFlags,
  names: TrainOptions["names"],
): Promise<RemoteLearner> {
  const sentences = flags.vectors ? records.map(({ text }) => ({ tokens: tokenize(text).tokens, spans: [] })) : [];
  const vectors = await loadVectors(sentences, flags);
  const { tasks } = startThread<{ callLearner: typeof callLearner }>();
  await tasks.callLearner("open", [{ ...settingsIn(flags), names, vectors, pretrained: flags.pretrained }]);
  const methods = ["learn", "choose", "tag", "decode", "suspects", "finish"] as const;
  const entries = methods.map((method) => [method, (...given: unknown[]) => tasks.callLearner(method, given)]);
  return Object.fromEntries(entries);
}
