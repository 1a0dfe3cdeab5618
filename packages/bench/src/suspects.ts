// How many wrong labels `crossValidate` finds, when some entities of WikiGold are given another type at random.
import { readFileSync } from "node:fs";
import { Random } from "@backtag/autograd";
import { countTypes } from "@backtag/corpus";
import { crossValidate, parseCorpus, type Sentence, type Span, type Suspect } from "@backtag/toolkit";
import { Command } from "commander";
import { corpus, readGlove } from "./places.js";
import { count, main } from "./processes.js";
import { printTable } from "./report.js";

const [SENTENCES, CHANGED, READ] = [500, 20, 40];

/** A stretch has a name's other mentions in it, as a user's own file would. A random draw has few of them. */
const SAMPLES: Record<string, (all: Sentence[], random: Random) => Sentence[]> = {
  "drawn at random": (all, random) => random.shuffle([...all]).slice(0, SENTENCES),
  "the first": (all) => all.slice(0, SENTENCES),
};

/** Changes entities in place, and gives each with the type that it had. */
function spoil(sentences: Sentence[], random: Random): { sentence: number; span: Span; type: string }[] {
  const types = [...countTypes(sentences).keys()];
  const entities = sentences.flatMap(({ spans }, sentence) =>
    spans.map((span) => ({ sentence, span, type: span.type })),
  );
  const chosen = random.shuffle(entities).slice(0, CHANGED);
  for (const { span, type } of chosen) span.type = random.shuffle(types.filter((other) => other !== type))[0];
  return chosen;
}

async function measure({ seeds }: { seeds: number }): Promise<void> {
  const all = parseCorpus(readFileSync(corpus("wikigold").train)).sentences;
  const vectors = await readGlove(all);
  const rows: string[][] = [];
  for (let seed = 1; seed <= seeds; seed++) {
    for (const [title, sample] of Object.entries(SAMPLES)) {
      const random = new Random(seed);
      const sentences = structuredClone(sample(all, random));
      const changed = spoil(sentences, random);
      const { suspects } = await crossValidate(sentences, {
        vectors,
        seed,
        curve: false,
        onFold: ({ fold, folds }) => console.error(`${title}, seed ${seed}: fold ${fold} of ${folds}`),
      });
      const first = suspects.slice(0, READ);
      const pointingAt = ({ sentence, span }: (typeof changed)[number]): Suspect | undefined =>
        first.find((one) => one.sentence === sentence && one.start < span.end && span.start < one.end);
      const mended = changed.filter((change) => {
        const [fix] = pointingAt(change)?.proposed ?? [];
        return fix?.type === change.type && fix.start === change.span.start && fix.end === change.span.end;
      });
      rows.push([title, seed, changed.filter(pointingAt).length, mended.length].map(String));
      console.error(rows.at(-1)?.join(", "));
    }
  }
  const head = [`${SENTENCES} sentences`, "Seed", `Of ${CHANGED} changed, in the first ${READ}`, "With the right fix"];
  printTable("Wrong labels", head, rows);
}

await main(
  new Command("npm run bench:suspects --")
    .option("--seeds <n>", "how many times to draw, change and train", count, 1)
    .action(measure),
);
