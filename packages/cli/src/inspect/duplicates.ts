// The sentences that a corpus repeats, for `inspect`.
import { DEFAULT_SPLITTING, findDuplicates, sentencesOf } from "@backtag/corpus";
import { rollup } from "d3-array";
import type { FileSentence } from "../io/corpora.js";
import { describeEntity, inContext, placeOf } from "../score/mistakes.js";

/** How many repeated sentences are listed, and how many places for each. `--json` has them all. */
const SHOWN = { sentences: 10, places: 5 };

export interface Repeated {
  contradictory: boolean;
  /** `record` is the index of the record that holds the copy. */
  copies: (FileSentence & { record: number })[];
}

/** Finds repeated sentences, those with contradictory labels first. A document is compared sentence by sentence. */
export function findRepeated(records: FileSentence[]): Repeated[] {
  const sentences = records.flatMap((whole, record) =>
    sentencesOf(whole, DEFAULT_SPLITTING).map((one) => ({ ...one, file: whole.file, record })),
  );
  return findDuplicates(sentences)
    .map(({ contradictory, sentences: indices }) => ({ contradictory, copies: indices.map((i) => sentences[i]) }))
    .sort((a, b) => Number(b.contradictory) - Number(a.contradictory));
}

export function describeRepeated({ contradictory, copies }: Repeated): object {
  const { tokens } = copies[0];
  const described = copies.map(({ file, line, spans }) => ({
    file,
    line,
    entities: spans.map((span) => describeEntity(span, tokens)),
  }));
  return { text: tokens.join(" "), contradictory, copies: described };
}

/** Each way in which a repeated sentence is labelled, under the places that label it so. */
export function formatRepeated(repeated: Repeated[]): string {
  const blocks = repeated.slice(0, SHOWN.sentences).map(({ contradictory, copies }) => {
    const places = rollup(
      copies,
      (alike) => alike.map((copy) => placeOf(copy, copy.record)),
      ({ tokens, spans }) => inContext(tokens, spans, { start: 0, end: tokens.length }),
    );
    const lines = [...places].map(
      ([labelled, some]) => `  ${some.slice(0, SHOWN.places).join(", ")}${more(some, SHOWN.places)}: ${labelled}`,
    );
    return [contradictory ? "contradiction:" : "duplicate:", ...lines].join("\n");
  });
  const rest = more(repeated, SHOWN.sentences);
  return blocks.join("\n") + (rest && `\n…${rest}, which --json lists`);
}

function more({ length }: unknown[], shown: number): string {
  return length > shown ? ` and ${length - shown} more` : "";
}
