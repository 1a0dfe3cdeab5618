// Which record comes next. Training and ranking fill two lists in the background, so taking one needs no model.
import type { Mark, State } from "../protocol.js";
import type { Example, RemoteLearner } from "./learner.js";
import type { Answer } from "./lines.js";
import type { Entry } from "./pool.js";
import type { Store } from "./store.js";

/** One record in this many is drawn at random. */
const RANDOM_EVERY = 4;
/** How many records each list is filled with. They are filled again when half of that many have been answered. */
const READY = 60;
/** How many characters of the pool are ranked in a round. A transformer must encode them, so it is given fewer. */
const RANKED = { usual: 400_000, pretrained: 25_000 };

/** A record to show. Only one that a model has pre-labelled has `marks`. */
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
  /** How much has happened since the latest round began. */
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
    const isOpen = ({ entry }: Offer): boolean => this.isOpen(entry);
    const [random, suggested] = [this.random.find(isOpen), this.suggested.find(isOpen)];
    const offer = this.store.all().length % RANDOM_EVERY === 0 ? (random ?? suggested) : (suggested ?? random);
    const entry = offer ? undefined : this.pool.find((one) => this.isOpen(one));
    return entry ? { entry, isRandom: false } : offer;
  }

  /** Counts an answer and the changes that it made to the training set, and starts a round if one is due. */
  notice(changes: number): void {
    this.since.changes += changes;
    this.since.answers++;
    if (!this.training.isRunning) void this.work();
  }

  private isOpen({ id }: Entry): boolean {
    return !this.store.get(id);
  }

  private async work(): Promise<void> {
    const { training } = this;
    for (;;) {
      const accepted = this.store.all().filter(({ verdict }) => verdict === "accept");
      // The first labels teach most, and train in a moment.
      const enough = Math.min(Math.ceil(training.trainedOn / 4), 10);
      const mustTrain = this.since.changes >= Math.max(enough, 1) && accepted.some(({ marks }) => marks.length > 0);
      if (!mustTrain && !(training.trainedOn > 0 && this.since.answers >= READY / 2)) break;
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
    const textsOf = (some: readonly { text: string }[]): string[] => some.map(({ text }) => text);
    const drawn = this.pool.filter((entry) => this.isOpen(entry)).slice(0, READY);
    const guesses = await this.learner.tag(textsOf(drawn));
    this.random = drawn.map((entry, i) => ({ entry, marks: guesses[i], isRandom: true }));
    const candidates = this.candidates();
    const chosen = await this.learner.choose(textsOf(candidates), textsOf(this.store.all()), READY);
    this.suggested = chosen.map(({ index, marks }) => ({ entry: candidates[index], marks, isRandom: false }));
  }

  /**
   * The start of the pool is kept for the random records: if its hard ones were suggested, the rest would flatter the
   * model. Each round ranks the next stretch of the remainder, or with a transformer mostly the same one again.
   */
  private candidates(): Entry[] {
    const open = this.pool.slice(Math.ceil(this.pool.length / RANDOM_EVERY)).filter((entry) => this.isOpen(entry));
    const candidates: Entry[] = [];
    for (let room = this.isPretrained ? RANKED.pretrained : RANKED.usual; room > 0; ) {
      if (candidates.length === open.length) break;
      const entry = open[(this.rankedUpTo + candidates.length) % open.length];
      candidates.push(entry);
      room -= entry.text.length;
    }
    this.rankedUpTo += this.isPretrained ? Math.ceil(candidates.length / 20) : candidates.length;
    return candidates;
  }
}
