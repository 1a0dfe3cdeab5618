// Chooses the next record. Two lists, of suggested and of random records, are filled in the background with
// pre-labels, so that taking a record never waits for the model.
import type { Mark, State } from "../protocol.js";
import type { Example, RemoteLearner } from "./learner.js";
import type { Answer } from "./lines.js";
import type { Entry } from "./pool.js";
import type { Store } from "./store.js";

/** One record in this many is drawn at random. */
const RANDOM_EVERY = 4;
/** How many records each list is filled with. They are filled again when half of that many have been answered. */
const LIST_SIZE = 60;
/** How many characters of the pool are ranked in a round. A transformer must encode them, so it is given fewer. */
const CHARACTERS_RANKED = { usual: 400_000, pretrained: 25_000 };

/** A record to show. It has `marks` only if a model has pre-labelled it. */
export interface Offer {
  entry: Entry;
  marks?: Mark[];
  isRandom: boolean;
}

export function examplesOf(answers: readonly Answer[]): Example[] {
  return answers.map(({ text, marks }) => ({ text, entities: marks }));
}

export class Queue {
  readonly training: State["training"] = { isRunning: false, trainedOn: 0 };
  private suggested: Offer[] = [];
  private random: Offer[] = [];
  /** The answers, and the changes to the training set, since the latest round of training and ranking began. */
  private since = { changes: 0, answers: 0 };
  private rankedUpTo = 0;

  constructor(
    /** In a random order. */
    private readonly pool: readonly Entry[],
    private readonly store: Store,
    private readonly learner: RemoteLearner,
    private readonly isPretrained: boolean,
  ) {}

  next(): Offer | undefined {
    const isUnanswered = ({ entry }: Offer): boolean => this.isUnanswered(entry);
    const [random, suggested] = [this.random.find(isUnanswered), this.suggested.find(isUnanswered)];
    const offer = this.store.all().length % RANDOM_EVERY === 0 ? (random ?? suggested) : (suggested ?? random);
    const entry = offer ? undefined : this.pool.find((record) => this.isUnanswered(record));
    return entry ? { entry, isRandom: false } : offer;
  }

  /** Counts an answer and the changes that it made to the training set, and starts a round if one is due. */
  countAnswer(changes: number): void {
    this.since.changes += changes;
    this.since.answers++;
    if (!this.training.isRunning) void this.runRounds();
  }

  private isUnanswered({ id }: Entry): boolean {
    return !this.store.get(id);
  }

  private async runRounds(): Promise<void> {
    const { training } = this;
    for (;;) {
      const accepted = this.store.accepted();
      // The first labels help most and train quickly, so the model is retrained more often at first.
      const enough = Math.min(Math.ceil(training.trainedOn / 4), 10);
      const mustTrain = this.since.changes >= Math.max(enough, 1) && accepted.some(({ marks }) => marks.length > 0);
      if (!mustTrain && !(training.trainedOn > 0 && this.since.answers >= LIST_SIZE / 2)) break;
      this.since = { changes: mustTrain ? 0 : this.since.changes, answers: 0 };
      training.isRunning = true;
      try {
        if (mustTrain) {
          await this.learner.learn(examplesOf(accepted));
          training.trainedOn = accepted.length;
        }
        await this.fill();
        training.error = undefined;
      } catch (error) {
        training.error = (error as Error).message;
      }
    }
    training.isRunning = false;
  }

  private async fill(): Promise<void> {
    const textsOf = (records: readonly { text: string }[]): string[] => records.map(({ text }) => text);
    const drawn = this.pool.filter((entry) => this.isUnanswered(entry)).slice(0, LIST_SIZE);
    const guesses = await this.learner.tag(textsOf(drawn));
    this.random = drawn.map((entry, i) => ({ entry, marks: guesses[i], isRandom: true }));
    const candidates = this.candidates();
    const chosen = await this.learner.choose(textsOf(candidates), textsOf(this.store.all()), LIST_SIZE);
    this.suggested = chosen.map(({ index, marks }) => ({ entry: candidates[index], marks, isRandom: false }));
  }

  /**
   * The start of the pool is kept for the random records: if its hard records were suggested, the rest would give too
   * high an F1. Each round ranks the next part of the remainder. With a transformer, the part moves on by only a
   * twentieth, so that most of its sentences are already encoded.
   */
  private candidates(): Entry[] {
    const unanswered = this.pool
      .slice(Math.ceil(this.pool.length / RANDOM_EVERY))
      .filter((entry) => this.isUnanswered(entry));
    const candidates: Entry[] = [];
    for (let room = this.isPretrained ? CHARACTERS_RANKED.pretrained : CHARACTERS_RANKED.usual; room > 0; ) {
      if (candidates.length === unanswered.length) break;
      const entry = unanswered[(this.rankedUpTo + candidates.length) % unanswered.length];
      candidates.push(entry);
      room -= entry.text.length;
    }
    this.rankedUpTo += this.isPretrained ? Math.ceil(candidates.length / 20) : candidates.length;
    return candidates;
  }
}
