// How people call the package: the forms of input that it takes, and the slips that it refuses.
import { matmul, Random, zeros } from "@backtag/autograd";
import { Crf, FeatureCrf, FeatureMemm, forwardAlgorithm, LogisticRegression, LogLinear } from "@backtag/crf";
import { expect, test } from "vitest";
import { KINDS } from "./helpers.js";

const tags = ["O", "B", "I"];
const random = new Random(1);
const emissions = random.normal([2, 3, 3], 1, { requiresGrad: true });
const gold = [[1, 2, 0], [1]];
const lengths = [3, 1];
const examples: [string[], string[]][] = [
  [
    ["a", "b"],
    ["B", "O"],
  ],
];
const thin = () => [random.normal([3, 1], 1, { requiresGrad: true }), random.normal([1, 3], 1)] as const;

test.each(KINDS)("a correct program with a %s is not refused", (_, Kind) => {
  const crf = new Kind({ tags, scheme: "bio", allowed: { end: [true, true, true] }, frozen: false, dtype: "float32" });
  for (const transitions of [undefined, matmul(...thin()), random.normal([2, 2, 3, 3], 1, { requiresGrad: true })]) {
    const options = { transitions, pinned: [[null, 2, null], [null]] };
    crf.loss(emissions, gold, lengths, { transitions, reduction: "mean" }).backward();
    crf.score(emissions, gold, lengths, { transitions });
    for (const ask of [crf.logPartition, crf.marginals, crf.pairMarginals, crf.entropy]) {
      const answer = ask.call(crf, emissions, lengths, options);
      answer.backward(zeros(answer.shape));
    }
    for (const ask of [crf.decode, crf.enumerate, crf.forwardBackward]) ask.call(crf, emissions, lengths, options);
    crf.nBest(emissions, lengths, { ...options, n: 2 });
    crf.sample(emissions, lengths, { ...options, n: 2, random });
    crf.spanProbabilities(emissions, lengths, { ...options, spans: [[{ type: "", start: 0, end: 2 }], []] });
  }
  crf.loadTable(crf.toTable());
  crf.transitions.assign(matmul(...thin()).detach());
  forwardAlgorithm({ emissions, transitions: crf.transitions, start: crf.start, end: crf.end, lengths });
  const Features = Kind === Crf ? FeatureCrf : FeatureMemm;
  const model = new Features(examples, { tags, scheme: "bio", l2: 0.1, edgeFeatures: (_, __, from) => [from] });
  expect(model.fit({ epochs: 2, batchSize: 1, lr: 0.1, random }).predict(["a", "b"])).toEqual(["B", "O"]);
});

const crf = new Crf({ tags });
const features = () => ["bias"];

test.each<[string, string, (slip: object) => unknown]>([
  ["schema", "scheme", (slip) => new Crf({ tags, ...slip })],
  ["transition", "transitions", (slip) => new Crf({ tags, allowed: slip })],
  ["transition", "transitions", (slip) => crf.loss(emissions, gold, lengths, slip)],
  ["transition", "transitions", (slip) => crf.score(emissions, gold, lengths, slip)],
  ["transition", "transitions", (slip) => crf.marginals(emissions, lengths, slip)],
  ["pined", "pinned", (slip) => crf.decode(emissions, lengths, slip)],
  ["Random", "random", (slip) => crf.sample(emissions, lengths, slip)],
  ["length", "lengths", (slip) => forwardAlgorithm({ emissions, transitions: crf.transitions, ...slip })],
  ["edge_features", "edgeFeatures", (slip) => new FeatureCrf(examples, slip)],
  ["edge_features", "edgeFeatures", (slip) => new FeatureMemm(examples, slip)],
  ["epoch", "epochs", (slip) => new FeatureCrf(examples).fit(slip)],
  ["L2", "l2", (slip) => new LogisticRegression([["a", "b"]], { features, ...slip })],
  ["L2", "l2", (slip) => new LogLinear([["a", "b"]], { features, candidates: () => ["b"], ...slip })],
])("the option %s is refused, with the spelling %s", (wrong, right, call) => {
  expect(() => call({ [wrong]: 1 })).toThrow(`no option "${wrong}". Did you mean "${right}"?`);
});

const withEdges = new FeatureCrf(examples, { edgeFeatures: (_, __, from) => [from] });
const classifier = new LogisticRegression([[["a"], "b"]], { features: (words: string[]) => words });

test.each<[string, () => unknown]>([
  ["{ transitions }", () => crf.transitions.assign(matmul(...thin()))],
  ["`lengths`", () => crf.loss(emissions, gold, lengths, { mask: 1 } as never)],
  ["3 tokens, but no sentence of gold has as many tags", () => crf.loss(emissions, [[0, 1], [0]])],
  ["3 tokens, but no sentence of paths has as many tags", () => crf.score(emissions, [[0, 1], [0]])],
  ["the table must be nested arrays, not a Tensor", () => crf.loadTable(zeros([5, 5]) as never)],
  [
    "cost must be nested arrays, not a Tensor",
    () => crf.loss(emissions, gold, lengths, { cost: zeros([3, 3]) as never }),
  ],
  ["has edge features", () => withEdges.crf.decode(withEdges.emissions(["a", "b"]))],
  ['a list of tokens, not "a b"', () => withEdges.predict("a b" as never)],
  ['count must be a number, not "B"', () => withEdges.strongestTransitions("B" as never)],
  ['not as the string "a"', () => classifier.predict("a" as never)],
])("a call that would give a wrong result is refused: %s", (message, call) => {
  expect(call).toThrow(message);
});

test.each<[string, (values: number[]) => ArrayLike<number | bigint>]>([
  ["Int32Array", (values) => Int32Array.from(values)],
  ["Uint8Array", (values) => Uint8Array.from(values)],
  ["BigInt64Array", (values) => BigInt64Array.from(values, BigInt)],
])("lengths, gold tags, paths and pins may each be a %s", (_, typed) => {
  const rows = gold.map(typed);
  const loss = crf.loss(emissions, gold).item();
  expect(crf.loss(emissions, rows).item()).toBe(loss);
  expect(
    crf
      .loss(
        emissions,
        [
          [1, 2, 0],
          [1, -100, -100],
        ].map(typed),
        typed(lengths),
      )
      .item(),
  ).toBe(loss);
  expect(crf.score(emissions, rows).toArray()).toEqual(crf.score(emissions, gold).toArray());
  expect(crf.decode(emissions, typed(lengths), { pinned: rows as never }).map(({ path }) => path)).toEqual(gold);
  const { total } = forwardAlgorithm({ emissions, transitions: crf.transitions, lengths: typed(lengths) });
  expect(Float32Array.from(total.data)).toEqual(crf.logPartition(emissions, lengths).data);
});
