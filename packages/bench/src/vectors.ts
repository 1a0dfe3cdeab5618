// What it costs to store vectors in few bits: models that are trained with exact ones, and scored with them rounded.

import { readFileSync } from "node:fs";
import type { Tensor } from "@backtag/autograd";
import { Network } from "@backtag/ner";
import { parseCorpus, train } from "@backtag/toolkit";
import { roundRows, VECTOR_BITS, VECTORS } from "@backtag/toolkit/internal";
import { Command } from "commander";
import { draw } from "./draw.js";
import { corpus, readGlove } from "./places.js";
import { main } from "./processes.js";
import { mean, printTable } from "./report.js";

const BITS = [32, 8, 6, 5, 4, 3];
const DRAWS = [1, 2, 3, 4, 5, 6];

async function measure(): Promise<void> {
  const files = corpus("wikigold");
  const [pool, dev, test] = [files.train, files.dev, files.test].map(
    (file) => parseCorpus(readFileSync(file)).sentences,
  );
  const vectors = await readGlove([...pool, ...dev, ...test]);
  const scores = BITS.map((): number[] => []);
  for (const seed of DRAWS) {
    console.error(`draw ${seed} of ${DRAWS.length}`);
    // The vectors of an own encoder are left exact, so the built-in network is given as one.
    const tagger = await train(draw(pool, 200, seed), {
      vectors,
      seed,
      encoder: Network,
      model: "pooled",
      entitySwap: 0.3,
    });
    const table = tagger.model.namedParameters().get(VECTORS) as Tensor;
    const exact = table.data.slice();
    for (const [i, bits] of BITS.entries()) {
      table.edit().set(exact);
      if (bits < 32) roundRows(table, bits);
      scores[i].push(tagger.evaluate([...dev, ...test]).f1);
    }
  }
  const rows = BITS.map((bits, i) => [`${bits}${bits === VECTOR_BITS ? " (stored)" : ""}`, mean(scores[i]).toFixed(2)]);
  printTable("Rounded vectors, on WikiGold's dev and test sets", ["Bits", "Mean F1"], rows);
}

await main(new Command("npm run bench:vectors --").action(measure));
