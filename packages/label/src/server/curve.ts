// The learning curve, from the records that were drawn at random, and advice on whether to go on labelling.
import { intervalOfF1 } from "@backtag/toolkit";
import type { CurvePoint, Mark, State } from "../protocol.js";
import type { Answer } from "./lines.js";

/**
 * A point is scored on the later half of the random records so far, because earlier models were worse, but on at least
 * this many records.
 */
const FEWEST_RECORDS = 5;
const MOST_POINTS = 20;
/** The curve is called level only on this many records, and if doubling the labels gained less F1 than this. */
const LEVEL = { records: 30, gain: 2 };

function areSame(a: Mark, b: Mark): boolean {
  return a.type === b.type && a.start === b.start && a.end === b.end;
}

export class Curve {
  /** The bootstrap intervals of the last curve. Each takes milliseconds, and an answer changes few points. */
  private intervals = new Map<string, [number, number]>();

  points(accepted: readonly Answer[]): CurvePoint[] {
    const counts = accepted.flatMap(({ marks, guess }, i) => {
      if (!guess) return [];
      const correct = guess.filter((guessed) => marks.some((mark) => areSame(mark, guessed))).length;
      return { labelled: i + 1, correct, entities: marks.length + guess.length };
    });
    const step = 2 ** Math.max(0, Math.ceil(Math.log2(counts.length / MOST_POINTS)));
    const cached = this.intervals;
    this.intervals = new Map();
    return counts.flatMap(({ labelled }, i) => {
      const end = i + 1;
      if (end < FEWEST_RECORDS || (end % step !== 0 && end < counts.length)) return [];
      const recent = counts.slice(Math.min(end >> 1, end - FEWEST_RECORDS), end);
      const sum = (key: "correct" | "entities"): number => recent.reduce((total, count) => total + count[key], 0);
      if (sum("entities") === 0) return [];
      const key = JSON.stringify(recent);
      const [low, high] = cached.get(key) ?? intervalOfF1(recent);
      this.intervals.set(key, [low, high]);
      return { labelled, records: recent.length, f1: (200 * sum("correct")) / sum("entities"), low, high };
    });
  }
}

export function adviceOn(curve: readonly CurvePoint[], left: number): State["advice"] {
  if (left === 0) return { kind: "done", text: "Every record of the pool is answered. Write the model." };
  const now = curve.at(-1);
  const before = now && curve.findLast(({ labelled }) => labelled <= now.labelled / 2);
  if (!now || !before) return { kind: "early", text: "Too few random records are answered to tell. Go on labelling." };
  const change = `F1 went from ${before.f1.toFixed(0)} to ${now.f1.toFixed(0)} between ${before.labelled} and ${now.labelled} labelled records`;
  if (now.f1 - before.f1 >= LEVEL.gain) return { kind: "rising", text: `${change}. More labels should help.` };
  if (now.records < LEVEL.records || now.f1 === 0) {
    return { kind: "early", text: `${change}, but it rests on too few random records to tell. Go on labelling.` };
  }
  return { kind: "level", text: `${change}. More labels may add little, so review the suspects and write the model.` };
}
