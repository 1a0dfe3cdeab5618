// Divides a corpus into folds, so that no sentence is scored by a model that was trained on a copy of it.
import { excerptsAt, groupCopies, InputError, type Sentence, type Splitting, sentenceStarts } from "@backtag/corpus";

/** A sentence, with the index of its record and the position of its first token there. */
export interface Part {
  sentence: Sentence;
  record: number;
  offset: number;
}

/** Cuts records into sentences, since a record may be a whole document and folds are made of sentences. */
export function cutIntoSentences(records: readonly Sentence[], splitting: Splitting): Part[] {
  return records.flatMap((whole, record) => {
    if (whole.tokens.length === 0) return [];
    const starts = sentenceStarts(whole, splitting, whole.spans);
    return excerptsAt(whole, starts).map((sentence, i) => ({ sentence, record, offset: starts[i] }));
  });
}

/**
 * Joins the chosen parts into records again, so that each model cuts the text into sentences by its own rules.
 * `members` are the indices of the parts that each record was joined from.
 */
export function rejoin(
  records: readonly Sentence[],
  parts: readonly Part[],
  chosen: readonly number[],
): { sentence: Sentence; members: number[] }[] {
  const isChosen = new Set(chosen);
  const runsByRecord = records.map((): number[][] => []);
  for (const [i, { record }] of parts.entries()) {
    const runs = runsByRecord[record];
    if (runs.length > 0 && isChosen.has(i) === isChosen.has(i - 1)) runs[runs.length - 1].push(i);
    else runs.push([i]);
  }
  return runsByRecord.flatMap((runs, record) => {
    if (runs.length === 0) return [];
    const excerpts = excerptsAt(
      records[record],
      runs.map(([first]) => parts[first].offset),
    );
    return runs.flatMap((members, i) => (isChosen.has(members[0]) ? { sentence: excerpts[i], members } : []));
  });
}

/**
 * Gives the indices of each fold's sentences. A fold is consecutive, because neighbouring sentences mention the same
 * names and a scattered fold would reward memorising. For the same reason, all copies of a sentence go to one fold.
 */
export function makeFolds(sentences: readonly Sentence[], count: number): number[][] {
  if (!Number.isInteger(count) || count < 2) throw new InputError(`folds must be a whole number from 2, not ${count}`);
  const groups = groupCopies(sentences);
  if (groups.length < count) {
    const kind = groups.length < sentences.length ? "different sentence" : "sentence";
    const have = groups.length === 1 ? `is only 1 ${kind}` : `are only ${groups.length} ${kind}s`;
    const advice = groups.length < 2 ? "label more" : `ask for at most ${groups.length} folds`;
    throw new InputError(`${count} folds need a sentence each, and there ${have}; ${advice}`);
  }
  const edge = (fold: number): number => Math.floor((fold * groups.length) / count);
  return Array.from({ length: count }, (_, fold) =>
    groups
      .slice(edge(fold), edge(fold + 1))
      .flat()
      .sort((a, b) => a - b),
  );
}
