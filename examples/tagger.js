// Train a tagger, save it, load it and tag new text. See docs/guide/10-tagger.md.
import { readFileSync } from "node:fs";
import { parseCorpus, Tagger, train } from "backtag/ner";

const { sentences } = parseCorpus(readFileSync(new URL("data/english.conll", import.meta.url), "utf8"));
const trained = await train(sentences, { epochs: 4, seed: 1 });

const tagger = Tagger.load(trained.save()); // save gives bytes, ready to write to a file
for (const { text, type, confidence } of tagger.tag("Maria Lindgren flew from London to Nairobi on Tuesday.")
  .entities) {
  console.log(`${text}: ${type}, with probability ${confidence.toFixed(2)}`);
}

// Output:
// Maria Lindgren: PER, with probability ...
// London: LOC, with probability ...
// Nairobi: LOC, with probability ...
