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
  /** If records cannot be written in pieces, what to advise about one that is too long to hold. */
  wholeAdvice?: string;
}

export async function* readTexts(path: string, options: TextOptions): Items {
  const { encoding, isDocument, splitting, findNames, wholeAdvice } = options;
  // Of the current record: what has not been handed on yet, and how many code points have.
  let [held, before] = ["", 0];
  // How much of the held text the next piece is cut from. It grows while there is no place to cut.
  let reach = BATCH_CHARACTERS;
  let line = isDocument ? undefined : 1;
  const finish = (): Item => {
    const item = { input: held, line: line && line++, ...(before > 0 && { piece: { before, isLast: true } }) };
    [held, before, reach] = ["", 0, BATCH_CHARACTERS];
    return item;
  };
  const cutOff = (): Item[] => {
    const cut = placeToCut(held.slice(0, reach), splitting, findNames);
    reach = BATCH_CHARACTERS + (cut > 0 ? 0 : reach);
    if (cut === 0) return [];
    const input = held.slice(0, held.startsWith("\r\n", cut - 1) ? cut - 1 : cut);
    const item = { input, line, piece: { before, isLast: false } };
    [held, before] = [held.slice(input.length), before + toCodePoints(input)(input.length)];
    return [item];
  };

  for await (const chunk of readText(path, encoding)) {
    const items: Item[] = [];
    for (const [index, part] of (isDocument ? [chunk] : chunk.split(LINE_END)).entries()) {
      if (index > 0) items.push(finish());
      held += part;
      while (!wholeAdvice && held.length > reach) items.push(...cutOff());
    }
    yield items;
    if (held.length > LIMITS.charactersInText) {
      const limit = `the limit of ${LIMITS.charactersInText / 1e6} million characters`;
      const cause = `this ${isDocument ? "document" : "line"} passes ${limit} ${wholeAdvice ?? "with no place to cut between listed names; divide it"}`;
      throw new InputError(cause, { file: nameOf(path), line });
    }
  }
  if (isDocument || held !== "") yield [finish()];
}
