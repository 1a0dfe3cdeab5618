// The formats that hold whole texts, and are neither JSON nor columns.

import { type CorpusOptions, Draft } from "../draft.js";
import { looksLikeRasa, readRasa } from "../inline/rasa.js";
import { looksLikeInline, readInline } from "../inline/read.js";
import { looksLikeBrat, readBrat } from "./brat.js";
import { looksLikePubTator, readPubTator } from "./pubtator.js";
import { looksLikeWebAnno, readWebAnno } from "./webanno.js";

const READERS = [
  { layout: "brat", fits: looksLikeBrat, read: readBrat },
  { layout: "webanno", fits: looksLikeWebAnno, read: readWebAnno },
  { layout: "pubtator", fits: looksLikePubTator, read: readPubTator },
  { layout: "rasa", fits: looksLikeRasa, read: readRasa },
  { layout: "inline", fits: looksLikeInline, read: readInline },
] as const;

/** The reader that the options name, or else the one that the start of the text fits. */
export function standoffReader(text: string, draft: Draft): (typeof READERS)[number] | undefined {
  const named = draft.options.layout;
  return READERS.find(({ layout, fits }) => (named ? named === layout : fits(text.slice(0, 100_000), draft)));
}

/** Whether the file that begins so has one of these formats, which are read whole. */
export function isStandoff(start: string, options: CorpusOptions): boolean {
  return standoffReader(start, new Draft(options)) !== undefined;
}
