// Tags a corpus again and again, once the code is warm: tag.js MODEL CORPUS
import { readFileSync } from "node:fs";
import { countTokens } from "@backtag/corpus";
import { parseCorpus, Tagger } from "@backtag/ner";
import { scoreInChunks } from "@backtag/ner/internal";
import { median } from "../report.js";

const [WARM_UPS, PASSES] = [2, 5];
const tagger = Tagger.load(readFileSync(process.argv[2]));
const { sentences } = parseCorpus(readFileSync(process.argv[3]));
const tokens = countTokens(sentences);

const passes = Array.from({ length: WARM_UPS + PASSES }, () => {
  const began = performance.now();
  let seconds = 0;
  for (const scored of scoreInChunks(tagger.model, sentences)) {
    const scoredAt = performance.now();
    tagger.decoder().spans(scored);
    seconds += scored.seconds + (performance.now() - scoredAt) / 1000;
  }
  return { fromIds: tokens / seconds, fromTokens: (1000 * tokens) / (performance.now() - began) };
}).slice(WARM_UPS);

const fromIds = median(passes.map((pass) => pass.fromIds));
console.log(JSON.stringify({ fromIds, fromTokens: median(passes.map((pass) => pass.fromTokens)) }));
