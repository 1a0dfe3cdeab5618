// The file beside a model that lets an interrupted run go on.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { InputError } from "@backtag/corpus";
import { progressIn } from "@backtag/toolkit/internal";
import { note, warn } from "../io/output.js";
import { rename, writeAtomically } from "../io/saving.js";

export class CheckpointFile {
  readonly path: string;
  /** Whether the file on the disk belongs to this run. */
  belongsToRun = false;

  constructor(private readonly modelPath: string) {
    this.path = `${modelPath}.checkpoint`;
  }

  read(): Uint8Array | undefined {
    if (existsSync(this.path)) return readFileSync(this.path);
    note(`There is no ${this.path} to resume from, so training starts afresh.`);
    return undefined;
  }

  /** Names this file in an error about what it holds. */
  errorAbout({ message }: Error): InputError {
    return new InputError(`${message}; without --resume, training starts afresh`, { file: this.path });
  }

  write(parts: Uint8Array[]): void {
    if (!this.belongsToRun && this.hasFinishedEpochs()) {
      let oldPath = `${this.modelPath}.old.checkpoint`;
      for (let n = 2; existsSync(oldPath); n++) oldPath = `${this.modelPath}.old-${n}.checkpoint`;
      rename(this.path, oldPath);
      const advice = `to go on with that run instead, rename it to ${this.path} and add --resume`;
      warn(`starting afresh; the checkpoint of an interrupted run is now ${oldPath} (${advice})`);
    }
    writeAtomically(this.path, ...parts);
    this.belongsToRun = true;
  }

  remove(): void {
    rmSync(this.path, { force: true });
    this.belongsToRun = false;
  }

  /** Whether the file exists and has progress that overwriting it would lose. */
  private hasFinishedEpochs(): boolean {
    try {
      return existsSync(this.path) && progressIn(readFileSync(this.path)).history.length > 0;
    } catch {
      // A checkpoint that this version cannot read is kept too.
      return true;
    }
  }
}
