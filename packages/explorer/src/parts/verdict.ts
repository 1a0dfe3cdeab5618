// Judges the reader's guess at a gradient.
import { clip, readNumber } from "../ui/format.js";

/** The answers to a question about a sign. */
export const SIGNS: Record<string, number> = { Negative: -1, Zero: 0, Positive: 1 };
/** Half of the last decimal that the cards show. */
const SHOWN_AS_ZERO = 0.0005;
/** How far a guess may be from the answer to be right, and to be close. */
const [RIGHT, CLOSE] = [0.01, 0.1];
const LONGEST_QUOTE = 16;

/** A sentence that judges a guess, which is one of `SIGNS` or whatever was typed, and quotes it as it was given. */
export function verdictOn(guess: string, answer: number): string {
  if (Object.hasOwn(SIGNS, guess)) {
    const isRight = SIGNS[guess] === Math.sign(answer) || (SIGNS[guess] === 0 && Math.abs(answer) < SHOWN_AS_ZERO);
    return `${isRight ? "Right" : "Not quite"}: you said ${guess.toLowerCase()}.`;
  }
  const [value, quote] = [readNumber(guess), clip(guess, LONGEST_QUOTE)];
  return Number.isNaN(value) ? `“${quote}” is not a number.` : `${nearness(value, answer)}: you said ${quote}.`;
}

function nearness(guess: number, answer: number): string {
  const miss = Math.abs(guess - answer);
  // The wrong sign would move the score the wrong way, however small the miss.
  if (miss > CLOSE || Math.sign(guess) * Math.sign(answer) < 0) return "Not quite";
  // A small answer needs a nearer guess.
  return miss <= Math.max(SHOWN_AS_ZERO, Math.min(RIGHT, Math.abs(answer) / 5)) ? "Right" : "Close";
}
