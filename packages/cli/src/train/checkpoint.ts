// The file beside a model that lets an interrupted run go on.
import { existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { epochsIn } from "@backtag/ner/internal";
import { note, warn } from "../io/output.js";
import { writeAtomically } from "../io/saving.js";

export class CheckpointFile {
  readonly path: string;
  /** Where a fresh run puts the checkpoint of an interrupted one. */
  readonly oldPath: string;
  /** Whether the file on the disk belongs to this run. */
  isOurs = false;

  constructor(modelPath: string) {
    this.path = `${modelPath}.checkpoint`;
    this.oldPath = `${modelPath}.old.checkpoint`;
  }

  read(): Uint8Array | undefined {
    if (existsSync(this.path)) return readFileSync(this.path);
    note(`There is no ${this.path} to resume from, so training starts afresh.`);
    return undefined;
  }

  write(bytes: Uint8Array): void {
    if (!this.isOurs && this.holdsWork()) {
      renameSync(this.path, this.oldPath);
      const advice = `to go on with that run instead, rename it to ${this.path} and add --resume`;
      warn(`starting afresh; the checkpoint of an interrupted run is now ${this.oldPath} (${advice})`);
    }
    writeAtomically(this.path, bytes);
    this.isOurs = true;
  }

  remove(): void {
    rmSync(this.path, { force: true });
    this.isOurs = false;
  }

  private holdsWork(): boolean {
    try {
      return existsSync(this.path) && epochsIn(readFileSync(this.path)) > 0;
    } catch {
      // What we cannot read may still be of use to someone.
      return true;
    }
  }
}
