// How the time of encoding and the memory of training grow with the corpus.
import { join } from "node:path";
import { findPretrained } from "@backtag/cli/pretrained";
import { countTokens } from "@backtag/corpus";
import type { Pretrained, Sentence } from "@backtag/toolkit";
import { draw } from "../draw.js";
import { corpus, scratchFolder } from "../places.js";
import { round, startTable } from "../report.js";
import { type Flags, locate, read, SMALL, timeTraining, writeCorpus } from "./common.js";

/** Goes round the sentences. Each ends with its round's number, since equal sentences would be encoded only once. */
function sentenceAt(sentences: Sentence[], index: number): Sentence {
  const { tokens, spans } = sentences[index % sentences.length];
  return { tokens: [...tokens, String(Math.floor(index / sentences.length))], spans };
}

function secondsToEncode(pretrained: Pretrained, sentences: Sentence[]): number {
  const began = performance.now();
  pretrained.vectorsOf(sentences);
  return (performance.now() - began) / 1000;
}

export async function scale(flags: Flags): Promise<void> {
  const folder = scratchFolder();
  const all = draw(read(corpus("wikigold").train), Infinity, 1);
  const few = all.slice(0, flags.sentences);
  const [once, tenTimes] = [1, 10].map((times) =>
    Array.from({ length: times * few.length }, (_, i) => sentenceAt(few, i)),
  );
  const large: Sentence[] = [];
  for (let tokens = 0; tokens < flags.tokens; tokens += large[large.length - 1].tokens.length) {
    large.push(sentenceAt(all, large.length));
  }

  const table = startTable("Growth", ["Transformer", "Work", "Tokens", "Seconds", "Result"]);
  for (const model of flags.models ?? [SMALL]) {
    const add = (work: string, sentences: Sentence[], seconds: number, result: string): void =>
      table.add([model, work, countTokens(sentences).toLocaleString("en-US"), round(seconds), result]);
    const pretrained = await findPretrained(locate(model, flags));
    secondsToEncode(pretrained, once); // warms the code up
    const short = secondsToEncode(pretrained, once);
    add(`Encoding ${once.length} sentences`, once, short, "");
    const long = secondsToEncode(pretrained, tenTimes);
    add(`Encoding ${tenTimes.length} sentences`, tenTimes, long, `${round(long / short)} times as long`);

    const { seconds, peakMegabytes } = await timeTraining([
      ...[writeCorpus(folder, "train", large), "--pretrained", locate(model, flags), "--out", join(folder, "model")],
      ...["--epochs", flags.epochs, "--threads", flags.threads],
    ]);
    add(`\`train --epochs ${flags.epochs} --threads ${flags.threads}\``, large, seconds, `${round(peakMegabytes)} MB`);
  }
  table.end("Encoding has one thread. The memory is the greatest resident set of the whole command.");
}
