// The sentences of a pool, read as `tag` reads them, each with the place that it came from.
import { InputError, toCodePoints } from "@backtag/corpus";
import type { Tagger } from "@backtag/toolkit";
import { type Found, sentencesIn } from "@backtag/toolkit/internal";
import { nameOf } from "../io/files.js";
import { type InputFlags, inputFileOf, readItems } from "../tag/inputs.js";
import type { Item } from "../tag/items.js";

export interface Source {
  /** `start` is where the sentence begins in its record's text, in code points. */
  origin: { file: string; line?: number; start: number };
  /** The record's other keys or, once they are on the disk, the function that gives them back. */
  rest: Item["rest"] | (() => Item["rest"]);
}

export async function* readPool(path: string, flags: InputFlags, tagger: Tagger): AsyncGenerator<Found<Source>[]> {
  const inputFile = inputFileOf(path, flags);
  const file = nameOf(inputFile.path);
  // A document is one record with no line of its own, so its lines are counted here.
  let line = 1;
  const sentencesOf = ({ input, piece, rest, line: lineOfRecord }: Item): Found<Source>[] => {
    const text = typeof input === "string" ? input : "";
    const codePoints = toCodePoints(text);
    let counted = 0;
    const lineAt = (index: number): number => {
      for (; counted < index; counted++) if (text[counted] === "\n") line++;
      return line;
    };
    try {
      const found = sentencesIn(tagger, input).map(({ sentence, start }) => {
        const place = {
          line: inputFile.kind === "document" ? lineAt(start) : lineOfRecord,
          start: (piece?.before ?? 0) + codePoints(start),
        };
        return { sentence, source: { origin: { file, ...place }, rest } };
      });
      lineAt(text.length);
      return found;
    } catch (error) {
      throw error instanceof InputError ? new InputError(error.message, { file, line: lineOfRecord }) : error;
    }
  };

  for await (const items of readItems(inputFile, flags, { description: tagger.description })) {
    if (items.length > 0) yield items.flatMap(sentencesOf);
  }
}
