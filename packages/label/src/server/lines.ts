// An answer as a line of JSON that `train` reads. Lines count code points, and answers count string indices.
import type { Mark, Verdict } from "../protocol.js";
import { checkMarks, isObject, refuseUnless } from "./checks.js";

export interface Answer {
  id: string;
  text: string;
  /** The pool record's other keys, which are written back. */
  rest?: Record<string, unknown>;
  verdict: Verdict;
  marks: Mark[];
  /** When it was saved, in milliseconds. No two answers that the server writes have the same time. */
  revision: number;
  /** For a record that was drawn at random, the model's entities before it saw the answer. */
  guess?: Mark[];
}

const ANSWER_KEYS = ["text", "entities", "answer", "labelling"];

/** How every line that the server writes begins. */
export const LINE_START = '{"text":';

export function toFields({ text, rest = {}, verdict, marks, revision, guess }: Answer): object {
  const codePoints = (index: number): number => [...text.slice(0, index)].length;
  const toEntity = ({ type, start, end }: Mark): object => ({
    type,
    start: codePoints(start),
    end: codePoints(end),
    text: text.slice(start, end),
  });
  // `train` leaves out a record with Prodigy's sign of a skip.
  const answerFields = verdict === "skip" ? { text, answer: "ignore" } : { text, entities: marks.map(toEntity) };
  const others = Object.entries(rest);
  // A key of the record that the answer also uses is kept under `labelling.displaced`.
  const isDisplaced = ([key]: [string, unknown]): boolean => key in answerFields || key === "labelling";
  const displaced = others.some(isDisplaced) ? Object.fromEntries(others.filter(isDisplaced)) : undefined;
  return {
    ...answerFields,
    ...Object.fromEntries(others.filter((entry) => !isDisplaced(entry))),
    labelling: { time: revision, guess: guess?.map(toEntity), displaced },
  };
}

export function fromFields(fields: unknown): Omit<Answer, "id"> {
  refuseUnless(isObject(fields) && typeof fields.text === "string", 'It has no "text".');
  const { text } = fields;
  const verdict = fields.answer === "ignore" ? "skip" : "accept";
  refuseUnless(verdict === "skip" || Array.isArray(fields.entities), 'It has no list of "entities".');
  const indices = [0];
  for (const character of text) indices.push(indices[indices.length - 1] + character.length);
  const read = (entities: unknown): Mark[] => {
    refuseUnless(Array.isArray(entities) && entities.every(isObject), "The entities must be a list of objects.");
    const marks = entities.map((entity) => {
      const [start, end] = [indices[entity.start as number], indices[entity.end as number]];
      const fits = entity.text === undefined || entity.text === text.slice(start, end);
      refuseUnless(fits, "An entity's text is not what lies between its offsets.");
      return { type: entity.type, start, end };
    });
    return checkMarks(marks, text);
  };
  const { time, guess, displaced } = isObject(fields.labelling) ? fields.labelling : ({} as Record<string, unknown>);
  const isOther = ([key]: [string, unknown]): boolean =>
    !ANSWER_KEYS.includes(key) || (key === "answer" && verdict === "accept");
  return {
    text,
    verdict,
    rest: { ...Object.fromEntries(Object.entries(fields).filter(isOther)), ...(isObject(displaced) && displaced) },
    marks: verdict === "skip" ? [] : read(fields.entities),
    revision: typeof time === "number" ? time : 1,
    guess: guess === undefined ? undefined : read(guess),
  };
}
