// Raw text as a stream: a record is a line or a whole file, and a long one comes in pieces.
import { InputError, LIMITS, LINE_END, placeToCut, type Splitting, toCodePoints } from "@backtag/corpus";
import { nameOf, readText } from "../io/files.js";
import { BATCH_CHARACTERS, type Item, type Items } from "./items.js";

export interface TextOptions {
  encoding?: string;
  isDocument: boolean;
  splitting: Splitting;
  /** Says where the forced and forbidden names are, so that no piece ends inside one. */
  findNames?: Parameters<typeof placeToCut>[2];
  /** Given if records must not be cut into pieces. It ends the message that refuses a record that is too long. */
  tooLongAdvice?: string;
}

export async function* readTexts(path: string, options: TextOptions): Items {
  const { encoding, isDocument, splitting, findNames, tooLongAdvice } = options;
  // `held` is the current record's text that has not been yielded, and `before` counts the code points that have.
  let [held, before] = ["", 0];
  // How much of the held text the next piece is cut from. It grows while there is no place to cut.
  let windowSize = BATCH_CHARACTERS;
  let line = isDocument ? undefined : 1;
  const endRecord = (): Item => {
    const item = { input: held, line: line && line++, ...(before > 0 && { piece: { before, isLast: true } }) };
    [held, before, windowSize] = ["", 0, BATCH_CHARACTERS];
    return item;
  };
  const cutPiece = (): Item[] => {
    const cut = placeToCut(held.slice(0, windowSize), splitting, findNames);
    windowSize = BATCH_CHARACTERS + (cut > 0 ? 0 : windowSize);
    if (cut === 0) return [];
    const input = held.slice(0, held.startsWith("\r\n", cut - 1) ? cut - 1 : cut);
    const item = { input, line, piece: { before, isLast: false } };
    [held, before] = [held.slice(input.length), before + toCodePoints(input)(input.length)];
    return [item];
  };

  for await (const chunk of readText(path, encoding)) {
    const items: Item[] = [];
    for (const [index, part] of (isDocument ? [chunk] : chunk.split(LINE_END)).entries()) {
      if (index > 0) items.push(endRecord());
      held += part;
      while (!tooLongAdvice && held.length > windowSize) items.push(...cutPiece());
    }
    yield items;
    if (held.length > LIMITS.charactersInText) {
      const limit = `the limit of ${LIMITS.charactersInText / 1e6} million characters`;
      const cause = `this ${isDocument ? "document" : "line"} passes ${limit} ${tooLongAdvice ?? "with no place to cut between listed names; divide it"}`;
      throw new InputError(cause, { file: nameOf(path), line });
    }
  }
  if (isDocument || held !== "") yield [endRecord()];
}
