// The calls of protocol.ts. A call that saves does all its work before it first waits, so calls cannot interleave.
import { type Name, tokenize } from "@backtag/toolkit";
import type { CallName, Item, Mark, ReplyOf, RequestOf, State } from "../protocol.js";
import { byStart, overlap } from "../ranges.js";
import { checkMarks, checkPins, RefusalError, refuseUnless } from "./checks.js";
import { adviceOn, Curve } from "./curve.js";
import type { RemoteLearner } from "./learner.js";
import type { Answer } from "./lines.js";
import { nameFinder } from "./names.js";
import { type Entry, type PoolRecord, shuffled } from "./pool.js";
import { examplesOf, Queue } from "./queue.js";
import { refuseIfUnsaved, type Store } from "./store.js";
import type { TypeList } from "./types.js";

const FEWEST_TO_REVIEW = 10;

export interface SessionOptions {
  pool: readonly PoolRecord[];
  store: Store;
  types: TypeList;
  learner: RemoteLearner;
  /** Where the model goes, the command that then uses it, and how to write it. */
  model: { path: string; command: string; write(bytes: Uint8Array): void };
  names?: readonly Name[];
  seed?: number;
  isPretrained?: boolean;
}

/** The record on show. Its pre-labels stay as they are while new models arrive. */
type Shown = Pick<Item, "id" | "marks" | "source"> & { guess?: Mark[] };

export type Handlers = { [Name in CallName]: (request: RequestOf<Name>) => ReplyOf<Name> | Promise<ReplyOf<Name>> };

export class Session implements Handlers {
  private readonly store: Store;
  private readonly types: TypeList;
  private readonly pool: Map<string, Entry>;
  private readonly queue: Queue;
  private readonly curve = new Curve();
  private readonly findNames: (text: string) => Mark[];
  private readonly undoable: { id: string; before?: Answer }[] = [];
  private shown?: Shown;

  constructor(private readonly options: SessionOptions) {
    const { store, types, learner, names = [], seed = 1, isPretrained = false } = options;
    [this.store, this.types] = [store, types];
    types.add(store.all().flatMap(({ marks }) => marks.map(({ type }) => type)));
    if (types.names.length === 0) types.add([...new Set(names.flatMap(({ type }) => type ?? []))]);
    this.pool = shuffled(options.pool, seed);
    this.findNames = nameFinder(names);
    this.queue = new Queue([...this.pool.values()], store, learner, isPretrained);
    this.queue.countAnswer(Infinity);
  }

  state(): State {
    const [all, accepted] = [this.store.all(), this.store.accepted()];
    const counts = new Map<string, number>();
    for (const { marks } of accepted) for (const { type } of marks) counts.set(type, (counts.get(type) ?? 0) + 1);
    const left = this.pool.size - all.filter(({ id }) => this.pool.has(id)).length;
    const curve = this.curve.points(accepted);
    return {
      file: this.store.path,
      types: this.types.names.map((name) => ({ name, count: counts.get(name) ?? 0 })),
      counts: { accepted: accepted.length, skipped: all.length - accepted.length, left },
      training: { ...this.queue.training },
      curve,
      advice: adviceOn(curve, left),
      canUndo: this.undoable.length > 0,
    };
  }

  next(): ReplyOf<"next"> {
    if (!this.shown || this.store.get(this.shown.id)) {
      const offer = this.queue.next();
      if (!offer) return { item: null, state: this.state() };
      const marks = offer.marks ?? this.findNames(offer.entry.text);
      const source = offer.marks ? "model" : marks.length > 0 ? "names" : "none";
      this.shown = { id: offer.entry.id, marks, source, guess: offer.isRandom ? marks : undefined };
    }
    return { item: this.itemOf(this.shown.id), state: this.state() };
  }

  answer({ id, revision, verdict, marks: given }: RequestOf<"answer">): ReplyOf<"answer"> {
    const { text, rest } = this.recordOf(id);
    refuseUnless(verdict === "accept" || verdict === "skip", 'The verdict must be "accept" or "skip".');
    const before = this.store.get(id);
    if (revision !== (before?.revision ?? 0)) {
      throw new RefusalError("conflict", "This answer was not saved, because the record was changed in another tab.");
    }
    const marks = verdict === "accept" ? this.withCurrentTypes(checkMarks(given, text)) : [];
    this.types.add(marks.map(({ type }) => type));
    const guess = before?.guess ?? (this.shown?.id === id ? this.shown.guess : undefined);
    const answer = { id, text, rest, verdict, marks, guess: guess && this.withCurrentTypes(guess) };
    this.store.put({ ...answer, revision: this.store.newRevision() });
    this.undoable.push({ id, before });
    this.queue.countAnswer(Number(verdict === "accept" || before?.verdict === "accept"));
    return { saved: this.itemOf(id), ...this.next() };
  }

  undo(request: RequestOf<"undo">): ReplyOf<"undo"> {
    const last = this.undoable.at(-1);
    refuseUnless(last, "There is nothing to undo. Earlier answers can be changed in the history.");
    const { id, before } = last;
    if (request.id !== undefined && request.id !== id) {
      throw new RefusalError("conflict", "Another tab has answered since. Change your answer in the history instead.");
    }
    const { marks, guess, verdict, text } = this.store.get(id) as Answer;
    this.store.change(new Map([[id, before && this.revised(before)]]));
    this.undoable.pop();
    if (!before) {
      const offered = verdict === "accept" ? marks : (guess ?? this.findNames(text));
      this.shown = { id, marks: offered, source: "none", guess };
    }
    this.queue.countAnswer(1);
    return { item: this.itemOf(id), state: this.state() };
  }

  async decode(request: RequestOf<"decode">): Promise<ReplyOf<"decode">> {
    const { text } = this.recordOf(request.id);
    const pins = checkPins(request.pins, text);
    const hasModel = this.queue.training.trainedOn > 0;
    const found = hasModel ? await this.options.learner.decode(text, pins) : this.findNames(text);
    const free = this.withKnownTypes(found).filter((mark) => !pins.some((pin) => overlap(pin, mark)));
    const pinned = pins.filter((pin): pin is Mark => pin.type !== null);
    return { marks: [...free, ...pinned].sort(byStart) };
  }

  addType({ name }: RequestOf<"addType">): State {
    refuseUnless(typeof name === "string", "A type needs a name.");
    this.types.add([name.trim()]);
    return this.state();
  }

  renameType({ from, to }: RequestOf<"renameType">): State {
    refuseUnless(typeof from === "string" && typeof to === "string", "A type needs a name.");
    const affected = this.store
      .all()
      .filter(({ marks, guess = [] }) => [...marks, ...guess].some(({ type }) => type === from));
    this.types.rename(from, to.trim(), () =>
      this.store.change(new Map(affected.map((answer) => [answer.id, this.revised(answer)]))),
    );
    this.queue.countAnswer(Infinity);
    return this.state();
  }

  history({ query = "", offset = 0, limit = 50 }: RequestOf<"history">): ReplyOf<"history"> {
    refuseUnless(typeof query === "string", "The query must be a string.");
    refuseUnless(
      [offset, limit].every((count) => Number.isInteger(count) && count >= 0),
      "The offset and the limit must be whole numbers.",
    );
    const fold = (text: string): string => text.normalize("NFKC").toLowerCase();
    const wanted = fold(query.trim());
    const found = this.store
      .all()
      .filter(({ text, marks }) => [text, ...marks.map(({ type }) => type)].some((part) => fold(part).includes(wanted)))
      .reverse();
    return { items: found.slice(offset, offset + limit).map(({ id }) => this.itemOf(id)), total: found.length };
  }

  async suspects(): Promise<ReplyOf<"suspects">> {
    const accepted = this.store.accepted();
    const isEnough = accepted.filter(({ marks }) => marks.length > 0).length >= FEWEST_TO_REVIEW;
    refuseUnless(isEnough, `A review needs at least ${FEWEST_TO_REVIEW} records with entities. Label some more first.`);
    const found = await this.options.learner.suspects(examplesOf(accepted));
    // An answer that was changed meanwhile is no longer the one that was suspected.
    const unchanged = found.filter(({ index }) => this.store.get(accepted[index].id) === accepted[index]);
    return {
      suspects: unchanged.map(({ index, marks }) => ({
        item: this.itemOf(accepted[index].id),
        proposed: this.withCurrentTypes(marks),
      })),
    };
  }

  async writeModel(): Promise<ReplyOf<"writeModel">> {
    const { learner, model } = this.options;
    const accepted = this.store.accepted();
    refuseUnless(
      accepted.some(({ marks }) => marks.length > 0),
      "There is nothing to learn from yet. Accept a record with an entity first.",
    );
    const bytes = await learner.finish(examplesOf(accepted));
    refuseIfUnsaved(() => model.write(bytes));
    return { path: model.path, records: accepted.length, command: model.command };
  }

  private recordOf(id: string): PoolRecord {
    const record = this.store.get(id) ?? this.pool.get(id);
    refuseUnless(record, "There is no such record. Reload the page.");
    return record;
  }

  private withCurrentTypes(marks: readonly Mark[]): Mark[] {
    return marks.map((mark) => ({ ...mark, type: this.types.current(mark.type) }));
  }

  /** Renames the marks' types, and drops the marks whose type is not being labelled, which a list of names may have. */
  private withKnownTypes(marks: readonly Mark[]): Mark[] {
    return this.withCurrentTypes(marks).filter(({ type }) => this.types.names.includes(type));
  }

  /** The same answer with the current names for its types, to be saved anew. */
  private revised(answer: Answer): Answer {
    const [marks, guess] = [this.withCurrentTypes(answer.marks), answer.guess && this.withCurrentTypes(answer.guess)];
    return { ...answer, marks, guess, revision: this.store.newRevision() };
  }

  /** Builds the `Item` of a record that is answered or on show. */
  private itemOf(id: string): Item {
    const { text } = this.recordOf(id);
    const { before = "", after = "" } = this.pool.get(id) ?? {};
    const answer = this.store.get(id);
    const { marks, guess } = answer ?? (this.shown as Shown);
    return {
      ...{ id, text, before, after },
      tokens: tokenize(text).offsets,
      revision: answer?.revision ?? 0,
      verdict: answer?.verdict,
      marks: this.withKnownTypes(marks),
      source: answer ? "saved" : (this.shown as Shown).source,
      isRandom: guess !== undefined,
    };
  }
}
