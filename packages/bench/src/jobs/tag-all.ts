// Tags with confidences, as a program would, once the code is warm: tag-all.js MODEL CORPUS
import { readFileSync } from "node:fs";
import { parseCorpus, Tagger } from "@backtag/toolkit";
import { medianSeconds } from "../report.js";

const [model, file] = process.argv.slice(2);
const tagger = Tagger.load(readFileSync(model));
const sentences = parseCorpus(readFileSync(file)).sentences.map(({ tokens }) => tokens);
const speedOf = (work: () => unknown): number => sentences.flat().length / medianSeconds(work, 3);

const together = speedOf(() => tagger.tagAll(sentences));
const oneByOne = speedOf(() => sentences.map((tokens) => tagger.tag(tokens)));
console.log(JSON.stringify({ together, oneByOne }));
