// What a list of names adds to 200 sentences of WikiGold, by how many of the names it holds.
import { readFileSync } from "node:fs";
import { Random } from "@backtag/autograd";
import { type Name, parseCorpus, type Sentence, train } from "@backtag/toolkit";
import { Command } from "commander";
import { draw } from "./draw.js";
import { corpus } from "./places.js";
import { main } from "./processes.js";
import { mean, printTable, withRange } from "./report.js";

const SENTENCES = 200;

function namesIn(sentences: readonly Sentence[]): Name[] {
  return sentences.flatMap(({ tokens, spans }) =>
    spans.map(({ type, start, end }) => ({ text: tokens.slice(start, end).join(" "), type })),
  );
}

/** Each name is in or out by its text alone, wherever it occurs. */
function shareOf(names: Name[], share: number, seed: number): Name[] {
  return names.filter(({ text }) => new Random(`${seed} ${text}`).next() < share);
}

function coverage(list: Name[], sentences: readonly Sentence[]): number {
  const listed = new Set(list.map(({ text }) => text.toLowerCase()));
  return 100 * mean(namesIn(sentences).map(({ text }) => Number(listed.has(text.toLowerCase()))));
}

async function measure(flags: { seeds: string; nameCoverage?: string; rows?: string }): Promise<void> {
  const files = corpus("wikigold");
  const [pool, dev, test] = [files.train, files.dev, files.test].map(
    (file) => parseCorpus(readFileSync(file)).sentences,
  );
  const everyName = namesIn([...pool, ...dev, ...test]);
  const nameCoverage = flags.nameCoverage === undefined ? undefined : Number(flags.nameCoverage);
  const lists: [string, (drawn: Sentence[], seed: number) => Name[]][] = [
    ["None", () => []],
    ["The names of the 200 sentences", namesIn],
    ["A third of all names", (_, seed) => shareOf(everyName, 1 / 3, seed)],
    ["Four fifths of all names", (_, seed) => shareOf(everyName, 0.8, seed)],
  ];
  const rows: string[][] = [];
  for (const [title, listFor] of lists.filter((_, row) => flags.rows?.split(",").includes(`${row + 1}`) ?? true)) {
    const runs: number[][] = [];
    for (let seed = 1; seed <= Number(flags.seeds); seed++) {
      const drawn = draw(pool, SENTENCES, seed);
      const names = listFor(drawn, seed);
      const tagger = await train(drawn, { names, nameCoverage, seed, dev: "none" });
      const scores = [dev, test].map((judged) => tagger.evaluate(judged).f1);
      console.error(`${title}, draw ${seed}: dev F1 ${scores[0].toFixed(1)}`);
      runs.push([coverage(names, drawn), coverage(names, test), ...scores]);
    }
    const columns = [0, 1, 2, 3].map((column) => runs.map((run) => run[column]));
    const shares = columns.slice(0, 2).map((values) => `${mean(values).toFixed(0)}%`);
    rows.push([title, ...shares, ...columns.slice(2).map((scores) => withRange(scores, mean, (f1) => f1.toFixed(1)))]);
  }
  printTable("Lists of names", ["List", "Training entities in it", "Test entities in it", "Dev F1", "Test F1"], rows);
}

await main(
  new Command("npm run bench:names --")
    .option("--seeds <n>", "how many draws", "3")
    .option("--rows <numbers>", "only these rows of the table, such as 1,2")
    .option("--name-coverage <share>", "in the place of the default")
    .action(measure),
);
