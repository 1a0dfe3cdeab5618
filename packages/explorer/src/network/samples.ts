// What the page knows of a corpus, and the two that come with it.
import type { CorpusFile } from "./protocol.js";

/** The texts of examples/data, which the build puts here. */
declare const ENGLISH_CORPUS: string;
declare const CHINESE_CORPUS: string;

/** A corpus, and what to call it. */
export interface NamedCorpus extends CorpusFile {
  name: string;
}

interface Sample extends NamedCorpus {
  /** Matches a letter of its language. */
  letter: RegExp;
  /** A sentence to tag until the reader types one. */
  example: string;
}

export const SAMPLES: Sample[] = [
  {
    name: "the English sample",
    letter: /\p{Script=Latin}/u,
    example: "Maria Lindgren of Halvorsen Energy flew to Nairobi on Tuesday.",
    contents: new Blob([ENGLISH_CORPUS]),
  },
  {
    name: "the Chinese sample",
    letter: /\p{Script=Han}/u,
    example: "王小明昨天从上海去了北京。",
    contents: new Blob([CHINESE_CORPUS]),
  },
];
