// One draw of the simulation of `suggest`, in which a corpus's own labels play the labeller: suggest.js ORDER_AS_JSON
import { readFileSync } from "node:fs";
import { countTokens } from "@backtag/corpus";
import { parseCorpus, type Sentence, suggest, type Tagger, train } from "@backtag/toolkit";
import { draw } from "../draw.js";
import { readGlove } from "../places.js";
import type { Curves, Point } from "../plot.js";

export interface Order {
  trainFile: string;
  goldFile: string;
  hasVectors?: boolean;
  seed: number;
  /** How many sentences are labelled at the start, and how many more in each of how many rounds. */
  first: number;
  count: number;
  rounds: number;
  epochs?: number;
}

const { trainFile, goldFile, hasVectors, seed, first, count, rounds, epochs }: Order = JSON.parse(process.argv[2]);
const [sentences, gold] = [trainFile, goldFile].map((file) => parseCorpus(readFileSync(file), { file }).sentences);
const shuffled = draw(sentences, sentences.length, seed);
const vectors = hasVectors ? await readGlove([...sentences, ...gold]) : undefined;

async function fit(labelled: Sentence[]): Promise<{ tagger: Tagger; point: Point }> {
  const tagger = await train(labelled, { dev: "none", vectors, epochs });
  return { tagger, point: { tokens: countTokens(labelled), f1: tagger.evaluate(gold).f1 } };
}

/** The smallest draw that has at least this many tokens. */
function atRandom(tokens: number): Sentence[] {
  let end = 0;
  for (let total = 0; total < tokens && end < shuffled.length; ) total += shuffled[end++].tokens.length;
  return shuffled.slice(0, end);
}

const [labelled, pool] = [shuffled.slice(0, first), shuffled.slice(first)];
const unlabelled = pool.map(({ tokens, text }) => text ?? tokens);
let latest = await fit(labelled);
const curves: Curves = { suggested: [latest.point], random: [latest.point] };
for (let round = 1; round <= rounds; round++) {
  const chosen = suggest(latest.tagger, unlabelled, { count, labelled });
  labelled.push(...new Set(chosen.map(({ index }) => pool[index])));
  latest = await fit(labelled);
  curves.suggested.push(latest.point);
  curves.random.push((await fit(atRandom(latest.point.tokens))).point);
}
console.log(JSON.stringify(curves));
