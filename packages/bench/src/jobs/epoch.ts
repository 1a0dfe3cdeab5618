// Reads a corpus and trains the default model on it for one epoch: epoch.js CORPUS
import { readFileSync } from "node:fs";
import { countTokens } from "@backtag/corpus";
import { parseCorpus, train } from "@backtag/toolkit";
import { peakMegabytes } from "../report.js";

const began = performance.now();
const { sentences } = parseCorpus(readFileSync(process.argv[2]));
const read = performance.now();
const reading = { tokens: countTokens(sentences), readSeconds: (read - began) / 1000, readMegabytes: peakMegabytes() };
await train(sentences, { epochs: 1, dev: "none" });
const trainSeconds = (performance.now() - read) / 1000;
console.log(JSON.stringify({ ...reading, trainSeconds, trainMegabytes: peakMegabytes() }));
