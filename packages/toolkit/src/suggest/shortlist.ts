// The best sentences of a pool that is read once, and may be far larger than memory.
import { cutAt, type Passage, sentenceOf, sentenceStarts, type TagInput, type Tokens } from "@backtag/corpus";
import { checkColumns, type Tagger } from "../tagger.js";
import { SentenceIndex, wordOf } from "./repeats.js";
import { charactersKnownTo, entropiesByWord, entropiesInFields, isProse, predictTokens, worthOf } from "./worth.js";

/** This many more sentences are kept than were asked for, since each choice lowers the worth of similar sentences. */
const SPARE_CANDIDATES = 2000;
/** Multiplies the entropy of a line that is not prose. Such lines then come last, but keep their order. */
const NOT_PROSE_FACTOR = 1e-12;

type Placed = Tokens & Required<Pick<Passage, "text" | "offsets">>;

/** A sentence of the pool, and the caller's note of where it came from. */
export interface Found<Source> {
  sentence: Placed;
  source: Source;
}

interface Choice<Source> extends Found<Source> {
  worth: number;
}

interface Candidate<Source> extends Choice<Source> {
  words: string[];
  entropies: Map<string, number>;
}

export class Shortlist<Source> {
  /** How many sentences have been read, not counting those without a letter or a digit. */
  sentences = 0;
  private candidates: Candidate<Source>[] = [];
  /** The worth that a new sentence must exceed, once the list is full. */
  private minWorth = -Infinity;
  private readonly labelled = new SentenceIndex();
  private readonly knownCharacters: Set<string>;

  constructor(
    private readonly tagger: Tagger,
    private readonly count: number,
    labelled: Iterable<TagInput>,
    /** Reduces a candidate's source to the part that must stay in memory. */
    private readonly keep: (source: Source) => Source = (source) => source,
  ) {
    this.knownCharacters = charactersKnownTo(tagger);
    for (const input of labelled) {
      const whole = sentenceOf(input, tagger.description.splitting);
      // The pool may hold the same text, and would cut it into these sentences.
      for (const { tokens } of [whole, ...cutText(tagger, whole.text).map(({ sentence }) => sentence)]) {
        this.labelled.add(tokens.map(wordOf).filter(Boolean));
      }
    }
  }

  add(found: readonly Found<Source>[]): void {
    const predictions = predictTokens(
      this.tagger,
      found.map(({ sentence }) => sentence),
    );
    for (const [i, { sentence, source }] of found.entries()) {
      const tokenWords = sentence.tokens.map(wordOf);
      const words = tokenWords.filter(Boolean);
      if (words.length === 0) continue;
      this.sentences++;
      const entropies = this.tagger.description.splitting.unitTokens
        ? entropiesInFields(tokenWords, predictions[i])
        : entropiesByWord(tokenWords, predictions[i].entropies);
      if (!isProse(sentence.tokens, predictions[i].inEntity, this.knownCharacters)) {
        for (const [word, entropy] of entropies) entropies.set(word, NOT_PROSE_FACTOR * entropy);
      }
      const worth = worthOf(entropies, sentence.tokens.length);
      if (worth <= this.minWorth || this.labelled.has(words)) continue;
      // A slice of a string keeps all of that string in memory, and a copy does not.
      this.candidates.push({ ...structuredClone({ sentence, words, entropies }), source: this.keep(source), worth });
      if (this.candidates.length >= 2 * (this.count + SPARE_CANDIDATES)) this.prune();
    }
  }

  /** Chooses greedily: takes the best sentence, discounts its words in the others, and repeats. */
  choose(): Choice<Source>[] {
    this.prune();
    const waiting = this.candidates.toReversed(); // the best is last
    const chosen: Choice<Source>[] = [];
    const timesChosen = new Map<string, number>();
    while (chosen.length < this.count && waiting.length > 0) {
      const best = waiting.pop() as Candidate<Source>;
      const worth = worthOf(best.entropies, best.sentence.tokens.length, timesChosen);
      // Worth only ever falls, so a sentence whose worth has not changed is still the best.
      if (worth < best.worth) {
        waiting.splice(waiting.findLastIndex((other) => other.worth <= worth) + 1, 0, { ...best, worth });
        continue;
      }
      chosen.push(best);
      for (const word of best.entropies.keys()) timesChosen.set(word, (timesChosen.get(word) ?? 0) + 1);
    }
    return chosen;
  }

  /** Keeps only the best candidates. Near-duplicates are dropped first, so that they cannot crowd out the others. */
  private prune(): void {
    const seen = new SentenceIndex();
    const kept: Candidate<Source>[] = [];
    for (const candidate of this.candidates.sort((a, b) => b.worth - a.worth)) {
      if (seen.has(candidate.words)) continue;
      seen.add(candidate.words);
      if (kept.push(candidate) < this.count + SPARE_CANDIDATES) continue;
      this.minWorth = candidate.worth;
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
