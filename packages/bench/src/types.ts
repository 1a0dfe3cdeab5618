// Adding a type with a file that labels only that type: what is learned, and what is forgotten.
import { readFileSync } from "node:fs";
import { parseCorpus, type Sentence, score, type Tagger, train } from "@backtag/toolkit";
import { Command } from "commander";
import { draw } from "./draw.js";
import { corpus } from "./places.js";
import { main } from "./processes.js";
import { mean, printTable } from "./report.js";

const [SENTENCES, NEW_TYPE, DRAWS] = [200, "PER", [1, 2, 3]];

function keeping(isNew: boolean, sentences: readonly Sentence[]): Sentence[] {
  return sentences.map((one) => ({ ...one, spans: one.spans.filter(({ type }) => (type === NEW_TYPE) === isNew) }));
}

async function measure({ dev }: { dev?: boolean }): Promise<void> {
  const files = corpus("wikigold");
  const [pool, gold] = [files.train, dev ? files.dev : files.test].map(
    (file) => parseCorpus(readFileSync(file)).sentences,
  );
  const scores = new Map<string, number[][]>();
  const judge = (title: string, tagger: Tagger): void => {
    const found = tagger.tagAll(gold);
    const f1s = [false, true].map((isNew) => score(keeping(isNew, gold), keeping(isNew, found)).f1);
    scores.set(title, [...(scores.get(title) ?? []), f1s]);
  };
  for (const seed of DRAWS) {
    console.error(`draw ${seed} of ${DRAWS.length}`);
    const both = draw(pool, 2 * SENTENCES, seed);
    const [old, added] = [keeping(false, both.slice(0, SENTENCES)), keeping(true, both.slice(SENTENCES))];
    const from = await train(old);
    judge("The old model", from);
    judge("`--from --no-partial`", await train(added, { from, partial: false }));
    judge("`--from`", await train(added, { from }));
    judge("A new model, with every type labelled in the old sentences", await train(both.slice(0, SENTENCES)));
  }
  const rows = [...scores].map(([title, runs]) => [
    title,
    ...[0, 1].map((i) => mean(runs.map((run) => run[i])).toFixed(1)),
  ]);
  printTable("Adding a type", [`${dev ? "Dev" : "Test"} F1`, "The old types", NEW_TYPE], rows);
}

await main(new Command("npm run bench:types --").option("--dev", "judge on the dev file").action(measure));
