import { cast, concat, NotFiniteError, slice, Tensor, tensor, unsqueeze, where, zeros } from "@backtag/autograd";
import { checkOptions, checkTensor, resolveLengths, sameShape, showShape, stridesOf } from "@backtag/autograd/internal";

/** How many tokens each sentence has. Without it, every sentence fills the batch. */
export type Lengths = ArrayLike<number | bigint> | undefined;

/** All the scores of a batch of sentences. A forbidden choice scores -Infinity. */
export interface ChainScores {
  /** `[batch, time, tags]`: how well each tag fits each token. These are raw scores, not probabilities. */
  emissions: Tensor;
  /** How well one tag follows another: `[from, to]`, or `[batch, time − 1, from, to]` for each token and the next. */
  transitions: Tensor;
  /** `[tags]`: how well each tag begins a sentence. Default: 0. */
  start?: Tensor;
  /** `[tags]`: how well each tag ends a sentence. Default: 0. */
  end?: Tensor;
  lengths?: Lengths;
}

const CHECKED = Symbol("checked");

/** Scores that have been checked. They are float64, their padding is 0, and their time axis is never empty. */
export interface Chain extends Required<ChainScores> {
  lengths: readonly number[];
  /** The tags' names, for messages. */
  tags: readonly string[];
  [CHECKED]: true;
}

/**
 * Checks the scores, casts them to float64 and zeroes their padding. Scores add up along a sentence, and float32 would
 * soon lose the small differences that decide the probabilities.
 */
export function makeChain(given: ChainScores, names?: readonly string[]): Chain {
  if (CHECKED in Object(given)) return given as Chain;
  const shape = checkEmissions(given?.emissions, names?.length);
  checkOptions("forwardAlgorithm", given, ["emissions", "transitions", "start", "end", "lengths"]);
  const lengths = resolveLengths("CRF", shape, given.lengths);
  const [batch, time, count] = shape;
  const inFloat64 = (name: string, scores: Tensor, ...shapes: number[][]): Tensor =>
    cast(checkShape(name, scores, shapes), "float64");

  let emissions = cast(given.emissions, "float64");
  let transitions = inFloat64("transitions", given.transitions, ...transitionShapes(shape));
  const [start, end] = (["start", "end"] as const).map((name) =>
    inFloat64(name, given[name] ?? zeros([count]), [count]),
  );
  if (time === 0) emissions = concat([emissions, zeros([batch, 1, count])], 1);
  else if (lengths.some((length) => length < time)) {
    const isToken = tokenMask(lengths, time, (t, length) => t < length);
    emissions = where(isToken, emissions, 0);
    // The transitions of an edge count only if the token that it leads to is not padding.
    if (isPerEdge(transitions)) transitions = where(unsqueeze(slice(isToken, 1, 1), 3), transitions, 0);
  }
  for (const [name, scores] of Object.entries({ emissions, transitions, start, end })) checkScores(name, scores);
  const tags = names ?? Array.from({ length: count }, (_, tag) => String(tag));
  return { emissions, transitions, start, end, lengths, tags, [CHECKED]: true };
}

/** Whether there is a table of transitions for each edge, that is, for each token and the next. */
export function isPerEdge(transitions: Tensor): boolean {
  return transitions.shape.length === 4;
}

/** The index in `transitions.data` of the `[from, to]` table between tokens `t` and `t + 1` of a sentence. */
export function transitionsOffset({ transitions }: Chain, sentence: number, t: number): number {
  const [, edges, from, to] = transitions.shape;
  return isPerEdge(transitions) ? (sentence * edges + t) * from * to : 0;
}

/** Returns the shape of `emissions`, and throws unless it is `[batch, time, tags]`. */
export function checkEmissions(emissions: Tensor, tags?: number): readonly number[] {
  if (!(emissions instanceof Tensor)) throw new Error("CRF: emissions must be a tensor; tensor(values) makes one");
  const { shape } = emissions;
  if (shape.length === 3 && shape[2] === (tags ?? Math.max(shape[2], 1))) return shape;
  throw new Error(`CRF: emissions must be [batch, time, ${tags ?? "tags"}], not ${showShape(shape)}`);
}

/** The two shapes that transitions may have, for emissions of this shape. */
export function transitionShapes([batch, time, tags]: readonly number[]): number[][] {
  return [
    [tags, tags],
    [batch, Math.max(time - 1, 0), tags, tags],
  ];
}

/** Returns `scores`, and throws unless they have one of these shapes. */
export function checkShape(name: string, scores: Tensor, shapes: number[][]): Tensor {
  if (shapes.some((shape) => sameShape(shape, checkTensor(`CRF: ${name}`, scores).shape))) return scores;
  throw new Error(`CRF: ${name} must be ${shapes.map(showShape).join(" or ")}, not ${showShape(scores.shape)}`);
}

/** `[batch, time, 1]`: 1 at each position for which `test` is true, and 0 elsewhere. */
export function tokenMask(
  lengths: readonly number[],
  time: number,
  test: (t: number, length: number) => boolean,
): Tensor {
  const mask = zeros([lengths.length, time, 1]);
  for (const [i, length] of lengths.entries()) {
    for (let t = 0; t < time; t++) mask.data[i * time + t] = Number(test(t, length));
  }
  return mask;
}

/** Takes `next` for the sentences that have a token `t`, and keeps `old` for the sentences that have ended. */
export function unlessEnded(lengths: readonly number[], t: number, next: Tensor, old: Tensor | number): Tensor {
  if (lengths.every((length) => t < length)) return next;
  const hasToken = tensor(lengths.map((length) => (t < length ? 1 : 0)));
  return where(next.shape.length === 1 ? hasToken : unsqueeze(hasToken, 1), next, old);
}

/** Throws at the first NaN or +Infinity, and names its position. */
function checkScores(name: string, { data, shape }: Tensor): void {
  let at = 0;
  while (at < data.length && data[at] < Infinity) at++;
  if (at === data.length) return;
  const place = stridesOf(shape).map((stride, axis) => `[${Math.floor(at / stride) % shape[axis]}]`);
  throw new NotFiniteError(
    `CRF: ${name}${place.join("")} is ${data[at]}; a score must be a finite number or -Infinity`,
  );
}
