// The calls from the page to the server. Each call is `POST /api/NAME` with a JSON body and the header
// `Content-Type: application/json`. Status 200 carries the call's reply, and any other status carries a `Refusal`.
// All positions here are string indices into `text`, and each end is exclusive.
import type { TextRange } from "./ranges.js";

/** An entity. Its edges need not be those of tokens. */
export interface Mark extends TextRange {
  type: string;
  /** The model's probability for a pre-label. The person's own marks and those from name lists have none. */
  confidence?: number;
}

/** A range whose label the person has fixed: an entity of this type or, with `null`, no part of any entity. */
export interface Pin extends TextRange {
  type: string | null;
}

export type Verdict = "accept" | "skip";

/** A record, to label or as it was answered. */
export interface Item {
  id: string;
  /** Changes with each answer to this record. An answer must give the revision that the page was shown. */
  revision: number;
  text: string;
  tokens: [number, number][];
  /** The saved entities of an accepted record, and else the pre-labels. In order, and never overlapping. */
  marks: Mark[];
  /** Where the marks come from. */
  source: "model" | "names" | "saved" | "none";
  /** Absent until the record is answered. */
  verdict?: Verdict;
  /** Whether it was drawn at random, and so counts towards the F1. */
  isRandom: boolean;
  /** The text around a sentence of a document, or "". */
  before: string;
  after: string;
}

/** The F1, from 0 to 100, of the model's pre-labels for the latest random records, made before it saw the answers. */
export interface CurvePoint {
  /** How many records had been accepted. */
  labelled: number;
  /** How many random records the score rests on. */
  records: number;
  f1: number;
  /** The 95% interval. */
  low: number;
  high: number;
}

export interface State {
  /** The file that the answers go to. */
  file: string;
  /** In the order in which they were added, so that each keeps its key and colour. `count` counts saved entities. */
  types: { name: string; count: number }[];
  counts: { accepted: number; skipped: number; left: number };
  /** `trainedOn` counts the records behind the pre-labels, and is 0 before there is a model. */
  training: { isRunning: boolean; trainedOn: number; error?: string };
  curve: CurvePoint[];
  /** Whether more labels are likely to help, with a sentence to show. */
  advice: { kind: "early" | "rising" | "level" | "done"; text: string };
  canUndo: boolean;
}

/** A saved answer that a model, trained without it, disagrees with. */
export interface Suspect {
  item: Item;
  /** The whole record's entities as that model predicts them. */
  proposed: Mark[];
}

export interface Calls {
  /** The current state. It is cheap, so the page may ask each second while training runs. */
  state: { request: Record<string, never>; reply: State };
  /** The record to label, which stays the same until it is answered, or `null` when the pool is used up. */
  next: { request: Record<string, never>; reply: { item: Item | null; state: State } };
  /**
   * Saves an answer, or changes an earlier one, and replies only when it is on disk, with the record as saved and the
   * next one. A skip's marks are ignored. Types that are new are added. A stale `revision` is refused with `conflict`.
   */
  answer: {
    request: { id: string; revision: number; verdict: Verdict; marks: Mark[] };
    reply: { saved: Item; item: Item | null; state: State };
  };
  /**
   * Takes back the latest answer or change since the command started, and gives that record. If it is now unanswered,
   * it is the next record again, with the marks that were taken back. With `id`, a latest answer to another record,
   * such as another tab's, is refused with `conflict`.
   */
  undo: { request: { id?: string }; reply: { item: Item; state: State } };
  /** The record's marks with these pins kept and the rest decoded again. Pins must not overlap. Nothing is saved. */
  decode: { request: { id: string; pins: Pin[] }; reply: { marks: Mark[] } };
  addType: { request: { name: string }; reply: State };
  /** Renames a type in every saved answer, which changes their revisions. A name that is in use is refused. */
  renameType: { request: { from: string; to: string }; reply: State };
  /** Answers, the latest first, whose text or types hold `query` in any letter case. `limit` is 50 unless given. */
  history: { request: { query?: string; offset?: number; limit?: number }; reply: { items: Item[]; total: number } };
  /** Cross-validates, which takes seconds or minutes, and gives the most suspect first. Labelling can go on meanwhile. */
  suspects: { request: Record<string, never>; reply: { suspects: Suspect[] } };
  /** Trains on all the answers and writes the model, which takes seconds or minutes. Labelling can go on meanwhile. */
  writeModel: { request: Record<string, never>; reply: { path: string; records: number; command: string } };
}

export type CallName = keyof Calls;
export type RequestOf<Name extends CallName> = Calls[Name]["request"];
export type ReplyOf<Name extends CallName> = Calls[Name]["reply"];

/** Why a call did nothing. `message` is a sentence for the person. */
export interface Refusal {
  /**
   * `conflict` (409): another tab answered first. `unsaved` (507): the disk refused, and the same call can be made again.
   * `invalid` (400, 404), `forbidden` (403), `too-large` (413) and `failed` (500) are the rest.
   */
  error: "conflict" | "unsaved" | "invalid" | "forbidden" | "too-large" | "failed";
  message: string;
}
