// Finds the best path of each sentence again and again, once the code is warm: tag.js MODEL CORPUS
import { readFileSync } from "node:fs";
import { countTokens } from "@backtag/corpus";
import { parseCorpus, Tagger } from "@backtag/toolkit";
import { medianSeconds } from "../report.js";

const decoder = Tagger.load(readFileSync(process.argv[2])).decoder();
const { sentences } = parseCorpus(readFileSync(process.argv[3]));
const seconds = medianSeconds(() => decoder.predict(sentences), 3);
console.log(JSON.stringify({ tokensPerSecond: countTokens(sentences) / seconds }));
