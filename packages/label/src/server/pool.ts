// The records to label, in a random order that is the same at every start.
import { createHash } from "node:crypto";

export interface PoolRecord {
  text: string;
  /** The record's other keys. */
  rest?: Record<string, unknown>;
  /** The text around a sentence of a document. */
  before?: string;
  after?: string;
}

export type Entry = PoolRecord & { id: string };

/** A record is known by its text, so an answer still finds it after the pool's files are moved, sorted or added to. */
export function idOf(text: string): string {
  return createHash("sha256").update(text).digest("base64url").slice(0, 16);
}

/** Each distinct text once. Ids are hashes, so their order is random, and the seed says where in it to begin. */
export function shuffled(records: readonly PoolRecord[], seed: number): Map<string, Entry> {
  const byId = new Map<string, Entry>();
  for (const record of records) {
    const id = idOf(record.text);
    if (!byId.has(id) && record.text.trim()) byId.set(id, { ...record, id });
  }
  const ids = [...byId.keys()].sort();
  const first = Math.floor(((seed * Math.SQRT2) % 1) * ids.length);
  return new Map([...ids.slice(first), ...ids.slice(0, first)].map((id) => [id, byId.get(id) as Entry]));
}
