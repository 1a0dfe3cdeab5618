// An answer as a line of JSON that `train` reads. Lines count code points, and answers count string indices.
import type { Mark, Verdict } from "../protocol.js";
import { checkMarks, insist, isObject } from "./checks.js";

export interface Answer {
  id: string;
  text: string;
  rest?: Record<string, unknown>;
  verdict: Verdict;
  marks: Mark[];
  /** When it was saved, in milliseconds. No two answers of ours have the same. */
  revision: number;
  /** For a record that was drawn at random, what the model said before it saw the answer. */
  guess?: Mark[];
}

const OUR_KEYS = ["text", "entities", "answer", "labelling"];

/** How every line that we write begins. */
export const LINE_START = '{"text":';

export function toFields({ text, rest = {}, verdict, marks, revision, guess }: Answer): object {
  const count = (index: number): number => [...text.slice(0, index)].length;
  const written = ({ type, start, end }: Mark): object => ({
    type,
    start: count(start),
    end: count(end),
    text: text.slice(start, end),
  });
  // `train` leaves out a record with Prodigy's sign of a skip.
  const ours = verdict === "skip" ? { text, answer: "ignore" } : { text, entities: marks.map(written) };
  const others = Object.entries(rest);
  const isDisplaced = ([key]: [string, unknown]): boolean => key in ours || key === "labelling";
  const displaced = others.some(isDisplaced) ? Object.fromEntries(others.filter(isDisplaced)) : undefined;
  return {
    ...ours,
    ...Object.fromEntries(others.filter((entry) => !isDisplaced(entry))),
    labelling: { time: revision, guess: guess?.map(written), displaced },
  };
}

export function fromFields(fields: unknown): Omit<Answer, "id"> {
  insist(isObject(fields) && typeof fields.text === "string", 'It has no "text".');
  const { text } = fields;
  const verdict = fields.answer === "ignore" ? "skip" : "accept";
  insist(verdict === "skip" || Array.isArray(fields.entities), 'It has no list of "entities".');
  const indices = [0];
  for (const character of text) indices.push(indices[indices.length - 1] + character.length);
  const read = (entities: unknown): Mark[] => {
    insist(Array.isArray(entities) && entities.every(isObject), "The entities must be a list of objects.");
    const marks = entities.map((entity) => {
      const [start, end] = [indices[entity.start as number], indices[entity.end as number]];
      const fits = entity.text === undefined || entity.text === text.slice(start, end);
      insist(fits, "An entity's text is not what lies between its offsets.");
      return { type: entity.type, start, end };
    });
    return checkMarks(marks, text);
  };
  const { time, guess, displaced } = isObject(fields.labelling) ? fields.labelling : ({} as Record<string, unknown>);
  const isOther = ([key]: [string, unknown]): boolean =>
    !OUR_KEYS.includes(key) || (key === "answer" && verdict === "accept");
  return {
    text,
    verdict,
    rest: { ...Object.fromEntries(Object.entries(fields).filter(isOther)), ...(isObject(displaced) && displaced) },
    marks: verdict === "skip" ? [] : read(fields.entities),
    revision: typeof time === "number" ? time : 1,
    guess: guess === undefined ? undefined : read(guess),
  };
}
