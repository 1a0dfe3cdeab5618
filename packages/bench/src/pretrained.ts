// A pretrained transformer under the CRF: its accuracy, its speed beside fine-tuning, its growth and its arithmetic.
import { Command, InvalidArgumentError } from "commander";
import { accuracy, ROWS } from "./pretrained/accuracy.js";
import type { Flags } from "./pretrained/common.js";
import { scale } from "./pretrained/scale.js";
import { speed } from "./pretrained/speed.js";
import { states } from "./pretrained/states.js";
import { count, main, someOf } from "./processes.js";
import { hardware } from "./report.js";

const TABLES = { states, speed, accuracy, scale };
const TABLE_NAMES = Object.keys(TABLES);
const ROW_NAMES = Object.keys(ROWS);

function peerSteps(text: string): number {
  if (count(text) < 2) throw new InvalidArgumentError("The first step is not timed, so it must be 2 or more.");
  return count(text);
}

async function measure(flags: Flags & { only?: string[] }): Promise<void> {
  console.log(`${hardware()}\n`);
  for (const [name, table] of Object.entries(TABLES)) if (flags.only?.includes(name) ?? true) await table(flags);
}

await main(
  new Command("npm run bench:pretrained --")
    .option("--only <tables>", `some of ${TABLE_NAMES.join(", ")}`, someOf(TABLE_NAMES))
    .option("--models <names>", "these names or folders in the place of each table's own", (text) => text.split(","))
    .option("--folder <folder>", "read each model from FOLDER/NAME, and download nothing")
    .option("--rows <names>", `accuracy: some of ${ROW_NAMES.join(", ")}`, someOf(ROW_NAMES))
    .option("--draws <n>", "accuracy: how many draws a small row has", count, 3)
    .option("--dev", "accuracy: judge on the dev sets")
    .option("--settings <json>", "accuracy: settings in the place of the defaults", (text) => JSON.parse(text))
    .option("--threads <n>", "accuracy, and the training of scale: how many threads work", count, 2)
    .option("--peer-model <name>", "speed: what the peer fine-tunes", "google-bert/bert-base-cased")
    .option("--peer-steps <n>", "speed: the peer trains only this many steps, and its time is scaled up", peerSteps)
    .option("--no-peers", "speed: measure backtag alone")
    .option("--sentences <n>", "scale: the smaller number of sentences to encode", count, 100)
    .option("--tokens <n>", "scale: how many tokens to train on", count, 300_000)
    .option("--epochs <n>", "scale: for how many epochs", count, 1)
    .action(measure),
);
