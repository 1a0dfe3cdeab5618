import { full, stack, tensor, zeros } from "@backtag/autograd";
import { Crf } from "@backtag/crf";
import { expect, test } from "vitest";
import { batchOf, table } from "./helpers.js";

const tags = ["O", "B-X", "I-X"];
const bio = new Crf({ tags, scheme: "bio" });
const bioes = new Crf({ tags: ["O", "B", "E"], scheme: "bioes" });
const two = zeros([1, 2, 3]);
const withScore = (value: number) =>
  batchOf([
    [0, 0, 0],
    [0, 0, value],
  ]);
const spans = (crf: Crf, span: object) => crf.spanProbabilities(two, undefined, { spans: [[span as never]] });

const faults: [string, () => unknown][] = [
  ["tags must be a list of at least one name, and no name twice", () => new Crf({ tags: [] })],
  ["tags must be a list of at least one name, and no name twice", () => new Crf({ tags: ["a", "a"] })],
  ["tags must be a list of at least one name, and no name twice", () => new Crf({ tags: 3 as never })],
  ['frozen must be true or false, not "false"', () => new Crf({ tags, frozen: "false" as never })],
  ['scheme must be "bio" or "bioes", not "iob"', () => new Crf({ tags, scheme: "iob" as never })],
  ['"S-X" is not a bio tag', () => new Crf({ tags: ["O", "S-X"], scheme: "bio" })],
  ['"BOOK" is not a bioes tag', () => new Crf({ tags: ["BOOK"], scheme: "bioes" })],
  ["allowed.transitions must be 3 by 3 booleans", () => new Crf({ tags, allowed: { transitions: [[true]] } })],
  ["allowed.start must be 3 booleans", () => new Crf({ tags, allowed: { start: [1, 0, 1] as never } })],
  ["emissions must be [batch, time, 3], not [2, 3]", () => bio.decode(zeros([2, 3]))],
  ["emissions must be [batch, time, 3], not [1, 2, 4]", () => bio.decode(zeros([1, 2, 4]))],
  ["emissions must be a tensor; tensor(values) makes one", () => bio.decode([[[0, 0, 0]]] as never)],
  ["transitions must be [3, 3] or [1, 1, 3, 3], not [3]", () => bio.decode(two, [2], { transitions: zeros([3]) })],
  ["or [1, 1, 3, 3], not [1, 2, 3, 3]", () => bio.loss(two, [[0, 0]], [2], { transitions: zeros([1, 2, 3, 3]) })],
  ["transitions[0][0][0][0] is NaN", () => bio.decode(two, [2], { transitions: full([1, 1, 3, 3], NaN) })],
  ["lengths must be a list with a number for each", () => bio.decode(two, { transitions: zeros([3, 3]) } as never)],
  [
    "sentence 1 is illegal: at token 1, O may not follow O",
    () => {
      const transitions = stack([zeros([1, 3, 3]), full([1, 3, 3], -Infinity)]);
      return bio.loss(
        zeros([2, 2, 3]),
        table(2, 2, () => 0),
        undefined,
        { transitions },
      );
    },
  ],
  ["got 2 lengths for a batch of 1", () => bio.decode(two, [1, 1])],
  ["a number for each sequence, not a mask", () => bio.decode(two, [[1, 1]] as never)],
  ["lengths[0] is 3, but shape [1, 2, 3] allows 0 to 2", () => bio.decode(two, [3])],
  ["lengths[0] is 0.5", () => bio.decode(two, [0.5])],
  ["emissions[0][1][2] is NaN; a score must be a finite number or -Infinity", () => bio.decode(withScore(NaN))],
  ["emissions[0][1][2] is Infinity", () => bio.loss(withScore(Infinity), [[0, 0]])],
  [
    "end[1] is NaN",
    () => {
      const crf = new Crf({ tags });
      crf.end.assign(tensor([0, NaN, 0]));
      return crf.decode(two);
    },
  ],
  ["gold has 2 sentences, but the batch has 1", () => bio.loss(two, [[0, 0], [0]], [2])],
  ["gold has 2 sentences, but the batch has 1", () => bio.loss(two, [[0, 0], [0]])],
  ["gold must be a list of tags for each sentence", () => bio.loss(two, [0, 0] as never)],
  ["pinned must be a list of tags for each sentence", () => bio.decode(two, [2], { pinned: [null] as never })],
  ["gold[0] has 1 tags, but the sentence has 2 tokens", () => bio.loss(two, [[0]], [2])],
  ["gold[0] has 3 tags, but the batch has 2 tokens", () => bio.loss(two, [[0, 0, 0]])],
  ["gold[0][1] is 3, but tag indices are 0 to 2", () => bio.loss(two, [[0, 3]])],
  ['gold[0][0] is "O", but tag indices are 0 to 2', () => bio.loss(two, [["O", "O"]] as never)],
  ["pinned[0][0] is [0,-1]", () => bio.decode(two, undefined, { pinned: [[[0, -1], null]] })],
  ["the gold path of sentence 0 is illegal: at token 0, I-X may not begin a sentence", () => bio.loss(two, [[2, 0]])],
  ["sentence 1 is illegal: at token 1, I-X may not follow O", () => bio.loss(zeros([2, 2, 3]), [[0], [0, 2]])],
  ["at token 1, I-X is forbidden", () => bio.loss(withScore(-Infinity), [[1, 2]])],
  ["at token 1, B may not end a sentence", () => bioes.loss(two, [[0, 1]])],
  ["has no legal path that agrees with gold: none reaches token 1", () => bio.loss(two, [[[0], 2]])],
  ["sentence 0 has no legal path: none reaches token 0", () => bio.decode(two, undefined, { pinned: [[2, null]] })],
  ["sentence 0 has no legal path: none may end it", () => bioes.marginals(two, undefined, { pinned: [[null, 1]] })],
  ["a path needs one tag for each token", () => bio.score(two, [[0, null as never]])],
  ["cost must be a table of 3 by 3 finite numbers", () => bio.loss(two, [[0, 0]], [2], { cost: [[0]] })],
  [
    "cost must be a table of 3 by 3 finite numbers",
    () => bio.loss(two, [[0, 0]], [2], { cost: table(3, 3, () => NaN) }),
  ],
  ['reduction must be "sum", "mean" or "none"', () => bio.loss(two, [[0, 0]], [2], { reduction: "avg" as never })],
  ["n must be a whole number from 1, not 0", () => bio.nBest(two, undefined, { n: 0 })],
  ["n must be a whole number from 1, not 1.5", () => bio.sample(two, undefined, { n: 1.5 })],
  ["spans has 0 sentences, but the batch has 1", () => bio.spanProbabilities(two, undefined, { spans: [] })],
  ["must cover some of its 2 tokens, and no others", () => spans(bio, { type: "X", start: 1, end: 3 })],
  ["must cover some of its 2 tokens, and no others", () => spans(bio, { start: 0, tags: [] })],
  ['a tag in the span {"start":0,"tags":[7]} of sentence 0 is 7', () => spans(bio, { start: 0, tags: [7] })],
  ["is an entity, which needs a CRF with a scheme", () => spans(new Crf({ tags }), { type: "X", start: 0, end: 1 })],
  ["3^13 paths are too many to list", () => bio.enumerate(zeros([1, 13, 3]))],
  ["the table for 3 tags, START and END must be 5 by 5", () => bio.loadTable(table(3, 3, () => 0))],
];

test.each(faults)("%s", (message, run) => {
  expect(run).toThrow(message);
});
