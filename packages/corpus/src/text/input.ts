// From whatever a user gives to be tagged to tokens, each with its place in a text.
import { InputError } from "../errors.js";
import { LIMITS } from "../limits.js";
import { areStrings, type Sentence, type Tokens } from "../sentence.js";
import { locateTokens } from "./offsets.js";
import { type Splitting, tokenize } from "./tokenize.js";

/** Raw text, which is cut into sentences, and into tokens as the training data was; or its tokens; or a sentence with tokens and extra columns. */
export type TagInput = string | readonly string[] | Omit<Sentence, "spans">;

type Placed = Required<Pick<Sentence, "text" | "offsets">>;

export function sentenceOf(input: TagInput, splitting: Splitting): Tokens & Placed {
  if (typeof input === "string") {
    if (input.length <= LIMITS.charactersInText) return { text: input, ...tokenize(input, splitting) };
    throw new InputError(
      `this text passes the limit of ${LIMITS.charactersInText / 1e6} million characters; tag it in parts`,
    );
  }
  const { tokens, columns, tokenVectors, text, offsets } = (
    Array.isArray(input) ? { tokens: input } : { ...input }
  ) as Sentence;
  if (!areStrings(tokens))
    throw new InputError("only a string, a list of tokens or a sentence with tokens can be tagged");
  const limit = LIMITS.tokensInSentence;
  if (tokens.length > limit) {
    throw new InputError(`this list has ${tokens.length} tokens, and the limit is ${limit}; split it into sentences`);
  }
  const offsetsInText = typeof text === "string" && (offsets ?? locateTokens(tokens, text));
  const separator = splitting.unit === "words" ? " " : "";
  const place = offsetsInText ? { text: text as string, offsets: offsetsInText } : joined(tokens, separator);
  return { ...place, tokens, ...(columns && { columns }), ...(tokenVectors && { tokenVectors }) };
}

/** Tokens as one text. */
export function joined(tokens: readonly string[], separator: string): Placed {
  let next = 0;
  const offsets = tokens.map((token): [number, number] => {
    const start = next;
    next += token.length + separator.length;
    return [start, start + token.length];
  });
  return { text: tokens.join(separator), offsets };
}
