// The best sentences of a pool that is read once, and may be far larger than memory.
import { cutAt, type Passage, sentenceOf, sentenceStarts, type TagInput, type Tokens } from "@backtag/corpus";
import { checkColumns, type Tagger } from "../tagger.js";
import { Seen, wordOf } from "./repeats.js";
import { beliefsOf, charactersKnownTo, doubtsByWord, doubtsInFields, isProse, worthOf } from "./worth.js";

/** More are kept than were asked for, since each choice lowers the worth of those that are like it. */
const SPARE = 2000;
/** The doubt of a line that is not prose is multiplied by this. It comes last, and is still in order if the pool has nothing else. */
const NOT_PROSE = 1e-12;

type Placed = Tokens & Required<Pick<Passage, "text" | "offsets">>;

/** A sentence of the pool, and whatever its reader wants back if it is chosen. */
export interface Found<Source> {
  sentence: Placed;
  source: Source;
}

interface Choice<Source> extends Found<Source> {
  worth: number;
}

interface Candidate<Source> extends Choice<Source> {
  words: string[];
  doubts: Map<string, number>;
}

export class Shortlist<Source> {
  /** How many sentences have been read, not counting those without a letter or a digit. */
  sentences = 0;
  private candidates: Candidate<Source>[] = [];
  /** What a sentence must beat, once the list is full. */
  private least = -Infinity;
  private readonly labelled = new Seen();
  private readonly known: Set<string>;

  constructor(
    private readonly tagger: Tagger,
    private readonly count: number,
    labelled: Iterable<TagInput>,
    /** What to hold of the source of a sentence that may be chosen. */
    private readonly keep: (source: Source) => Source = (source) => source,
  ) {
    this.known = charactersKnownTo(tagger);
    for (const input of labelled) {
      const whole = sentenceOf(input, tagger.description.splitting);
      // The pool may hold the same text, and would cut it into these sentences.
      for (const { tokens } of [whole, ...cutText(tagger, whole.text).map(({ sentence }) => sentence)]) {
        this.labelled.add(tokens.map(wordOf).filter(Boolean));
      }
    }
  }

  add(found: readonly Found<Source>[]): void {
    const beliefs = beliefsOf(
      this.tagger,
      found.map(({ sentence }) => sentence),
    );
    for (const [i, { sentence, source }] of found.entries()) {
      const ofTokens = sentence.tokens.map(wordOf);
      const words = ofTokens.filter(Boolean);
      if (words.length === 0) continue;
      this.sentences++;
      const doubts = this.tagger.description.splitting.unitTokens
        ? doubtsInFields(ofTokens, beliefs[i])
        : doubtsByWord(ofTokens, beliefs[i].doubts);
      if (!isProse(sentence.tokens, beliefs[i].inEntity, this.known)) {
        for (const [word, doubt] of doubts) doubts.set(word, NOT_PROSE * doubt);
      }
      const worth = worthOf(doubts, sentence.tokens.length);
      if (worth <= this.least || this.labelled.has(words)) continue;
      // A slice of a string keeps all of that string in memory, and a copy does not.
      this.candidates.push({ ...structuredClone({ sentence, words, doubts }), source: this.keep(source), worth });
      if (this.candidates.length >= 2 * (this.count + SPARE)) this.prune();
    }
  }

  /** Takes the best, lowers the doubt about its words, and so on. */
  choose(): Choice<Source>[] {
    this.prune();
    const waiting = this.candidates.toReversed(); // the best is last
    const chosen: Choice<Source>[] = [];
    const taught = new Map<string, number>();
    while (chosen.length < this.count && waiting.length > 0) {
      const best = waiting.pop() as Candidate<Source>;
      const worth = worthOf(best.doubts, best.sentence.tokens.length, taught);
      // Worth only ever falls, so a sentence whose worth has not changed is still the best.
      if (worth < best.worth) {
        waiting.splice(waiting.findLastIndex((other) => other.worth <= worth) + 1, 0, { ...best, worth });
        continue;
      }
      chosen.push(best);
      for (const word of best.doubts.keys()) taught.set(word, (taught.get(word) ?? 0) + 1);
    }
    return chosen;
  }

  /** Repeats go before the list is cut, so that a thousand copies of one sentence cannot crowd out the others. */
  private prune(): void {
    const seen = new Seen();
    const kept: Candidate<Source>[] = [];
    for (const candidate of this.candidates.sort((a, b) => b.worth - a.worth)) {
      if (seen.has(candidate.words)) continue;
      seen.add(candidate.words);
      if (kept.push(candidate) < this.count + SPARE) continue;
      this.least = candidate.worth;
      break;
    }
    this.candidates = kept;
  }
}

/** Cuts an input where `tag` would, and gives each sentence its own text, which begins at `start` in the input's. */
export function sentencesIn(tagger: Tagger, input: TagInput): { sentence: Placed; start: number }[] {
  const { description } = tagger;
  const found =
    typeof input === "string"
      ? cutText(tagger, input)
      : [{ sentence: sentenceOf(input, description.splitting), start: 0 }];
  for (const { sentence } of found) checkColumns(description, sentence);
  return found.filter(({ sentence }) => sentence.tokens.length > 0);
}

function cutText({ description }: Tagger, input: string): { sentence: Placed; start: number }[] {
  const whole = sentenceOf(input, description.splitting);
  if (whole.tokens.length === 0) return [];
  const starts = sentenceStarts(whole, description.splitting);
  return cutAt(whole, starts).map(({ tokens }, i) => {
    const places = whole.offsets.slice(starts[i], starts[i + 1]);
    const [start, end] = [places[0][0], places[places.length - 1][1]];
    const offsets = places.map(([from, to]): [number, number] => [from - start, to - start]);
    return { sentence: { tokens, text: input.slice(start, end), offsets }, start };
  });
}
