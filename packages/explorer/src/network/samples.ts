// What the page knows of a corpus, and the two that come with it.
import { parseCorpus, type Sentence } from "@backtag/toolkit";

/** The texts of examples/data, which the build puts here. */
declare const ENGLISH_CORPUS: string;
declare const CHINESE_CORPUS: string;

/** A file of the reader's, and its encoding if they chose one. */
export interface Origin {
  file: File;
  encoding?: string;
}

/** Labelled sentences, and what to call them. */
export interface NamedCorpus {
  name: string;
  sentences: Sentence[];
  warnings: string[];
  /** Kept so that it can be read again in another encoding. */
  origin?: Origin;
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
    ...parseCorpus(ENGLISH_CORPUS),
  },
  {
    name: "the Chinese sample",
    letter: /\p{Script=Han}/u,
    example: "王小明昨天从上海去了北京。",
    ...parseCorpus(CHINESE_CORPUS),
  },
];
