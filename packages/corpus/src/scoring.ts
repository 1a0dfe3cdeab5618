import { InputError } from "./errors.js";
import { allSpans, countTypes, type Sentence, type Span, spanKey } from "./sentence.js";

/** Precision, recall and F1, each from 0 to 100. */
export interface Rates {
  precision: number;
  recall: number;
  f1: number;
}

/** Rates, with the counts of entities that they come from. */
export interface Tally extends Rates {
  gold: number;
  predicted: number;
  correct: number;
}

/** The tally of all entities (the micro average), the tally of each type, and the plain mean over the types. */
export interface Scores extends Tally {
  types: Record<string, Tally>;
  macro: Rates;
}

/** A gold entity, a predicted one, or a pair that overlap and differ. */
export interface Mistake<Predicted extends Span = Span> {
  kind: "missed" | "spurious" | "wrong-type" | "wrong-boundary";
  /** The index of the sentence. */
  sentence: number;
  gold?: Span;
  predicted?: Predicted;
}

/** Scores entities as conlleval does: one is correct when its type and both of its ends are. */
export function score(
  wanted: readonly Pick<Sentence, "spans" | "overlapping">[],
  found: readonly Pick<Sentence, "spans" | "overlapping">[],
): Scores {
  checkLengths(wanted, found);
  const [gold, predicted] = [wanted, found].map((side) => side.map((one) => ({ spans: allSpans(one) })));
  const correct = gold.map(({ spans }, index) => {
    const unfound = new Set(spans.map(spanKey));
    return { spans: predicted[index].spans.filter((span) => unfound.delete(spanKey(span))) };
  });
  const counts = [gold, predicted, correct].map(countTypes);
  const names = [...new Set(counts.flatMap((byType) => [...byType.keys()]))].sort();
  const types = names.map((type) => [type, tally(counts.map((byType) => byType.get(type) ?? 0))] as const);
  const mean = (key: keyof Rates): number => types.reduce((sum, [, rates]) => sum + rates[key] / types.length, 0);
  return {
    ...tally(counts.map((byType) => [...byType.values()].reduce((sum, count) => sum + count, 0))),
    // fromEntries defines own properties, so even "__proto__" is an ordinary type.
    types: Object.fromEntries(types),
    macro: { precision: mean("precision"), recall: mean("recall"), f1: mean("f1") },
  };
}

/** Lists what the predictions got wrong, in the order of the text. Each wrong entity is in exactly one mistake. */
export function findMistakes<Predicted extends Span>(
  gold: readonly Pick<Sentence, "spans" | "overlapping">[],
  predicted: readonly { spans: Predicted[]; overlapping?: Predicted[] }[],
): Mistake<Predicted>[] {
  checkLengths(gold, predicted);
  const mistakes: Mistake<Predicted>[] = [];
  gold.forEach((record, sentence) => {
    const [labels, found] = [allSpans(record), allSpans(predicted[sentence])];
    const [spans, guesses] = [notAmong(labels, found), notAmong(found, labels)];
    let [nextGold, nextGuess] = [0, 0];
    while (nextGold < spans.length || nextGuess < guesses.length) {
      const [wanted, guess] = [spans[nextGold], guesses[nextGuess]];
      if (guess === undefined || wanted?.end <= guess.start) {
        mistakes.push({ kind: "missed", sentence, gold: spans[nextGold++] });
      } else if (wanted === undefined || guess.end <= wanted.start) {
        mistakes.push({ kind: "spurious", sentence, predicted: guesses[nextGuess++] });
      } else {
        const isInPlace = spanKey({ ...wanted, type: guess.type }) === spanKey(guess);
        mistakes.push({ kind: isInPlace ? "wrong-type" : "wrong-boundary", sentence, gold: wanted, predicted: guess });
        nextGold++;
        nextGuess++;
      }
    }
  });
  return mistakes;
}

/** The spans that `others` lack. */
export function notAmong<Some extends Span>(spans: readonly Some[], others: readonly Span[]): Some[] {
  const keys = new Set(others.map(spanKey));
  return spans.filter((span) => !keys.has(spanKey(span)));
}

function tally([gold, predicted, correct]: number[]): Tally {
  const percent = (part: number, whole: number): number => (whole === 0 ? 0 : (100 * part) / whole);
  const f1 = percent(2 * correct, gold + predicted);
  return { precision: percent(correct, predicted), recall: percent(correct, gold), f1, gold, predicted, correct };
}

function checkLengths(gold: readonly unknown[], predicted: readonly unknown[]): void {
  if (gold.length !== predicted.length) {
    throw new InputError(`there are ${gold.length} gold sentences and ${predicted.length} predicted ones`);
  }
}

/** Drops the guesses that cover a token whose gold tag is unknown, since they can be called neither right nor wrong. */
export function judgeable<Guess extends Span>(
  gold: readonly Sentence[],
  guesses: readonly Guess[][],
): { spans: Guess[] }[] {
  return gold.map(({ unknown = [] }, i) => ({
    spans: guesses[i].filter(({ start, end }) => !unknown.some((t) => t >= start && t < end)),
  }));
}
