// Who does what in a step. It depends only on the model, the batch and the number of threads, so a run can be repeated.
import type { Member, Model } from "../model/model.js";

/** With this many tags the features cost about half of what the network does. With 17 they cost under a fifth. */
const TAGS_AT_HALF = 80;

export interface Plan {
  /** The members for which each thread takes some of the sentences. */
  shared: Member[];
  /** Those that the calling thread trains on the whole batch, before it takes fewer sentences than the others. */
  apart: Member[];
  /** What those cost it, where the shared ones cost 1. */
  headStart: number;
}

/**
 * Features beside a network have a loss of their own. Much of their work is the same for half a batch as for a whole
 * one, so they are kept apart, unless they would take longer than a thread's fair share.
 */
export function planOf({ members, tags }: Model, threads: number): Plan {
  const cost = tags.length / (tags.length + TAGS_AT_HALF);
  return members.length > 1 && cost <= (1 + cost) / threads
    ? { shared: members.slice(0, 1), apart: members.slice(1), headStart: cost }
    : { shared: members, apart: [], headStart: 0 };
}

/** Each thread's sentences. From the end of the batch, where the longest are, each goes to the least loaded. */
export function deal(
  batch: number[],
  lengthOf: (index: number) => number,
  threads: number,
  headStart: number,
): number[][] {
  const shards = Array.from({ length: threads }, (): number[] => []);
  const loads = shards.map(() => 0);
  loads[0] = headStart * batch.reduce((tokens, index) => tokens + lengthOf(index), 0);
  for (const index of batch.toReversed()) {
    const thread = loads.indexOf(Math.min(...loads));
    shards[thread].push(index);
    loads[thread] += lengthOf(index);
  }
  return shards;
}
