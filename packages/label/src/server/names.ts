// Pre-labels from lists of names, for the time before there is a model.
import { type Name, plainToken, tokenize } from "@backtag/toolkit";
import type { Mark } from "../protocol.js";

const MOST_TOKENS = 30;

function spellingOf(text: string): string {
  return plainToken(text).replace(/\s+/g, " ");
}

/** Makes a function that finds the longest names from left to right. Case counts if both text and name have capitals. */
export function nameFinder(names: readonly Name[]): (text: string) => Mark[] {
  const byKey = new Map<string, Name[]>();
  for (const name of names) {
    const key = spellingOf(name.text).toLowerCase();
    if (!byKey.get(key)?.push(name)) byKey.set(key, [name]);
  }
  return (text) => {
    if (byKey.size === 0) return [];
    const { offsets } = tokenize(text);
    const hasCapitals = text !== text.toLowerCase();
    const marks: Mark[] = [];
    for (let first = 0; first < offsets.length; first++) {
      for (let last = Math.min(first + MOST_TOKENS, offsets.length) - 1; last >= first; last--) {
        const [start, end] = [offsets[first][0], offsets[last][1]];
        const written = spellingOf(text.slice(start, end));
        const key = written.toLowerCase();
        const fits = (name: Name): boolean =>
          name.anyCase || !hasCapitals || [written, key].includes(spellingOf(name.text));
        const type = byKey.get(key)?.find(fits)?.type;
        if (!type) continue;
        marks.push({ type, start, end });
        first = last;
        break;
      }
    }
    return marks;
  };
}
