import { gradcheck, Random } from "@backtag/autograd";
import { FeatureCrf, FeatureMemm, FeatureWeights, LogisticRegression, LogLinear } from "@backtag/crf";
import { describe, expect, test } from "vitest";
import { allPaths, expectClose, logSum, total } from "./helpers.js";

type Words = readonly string[];
const dtype = "float64";
const tags = ["O", "PER", "LOC"];
const sentences: [Words, Words][] = [
  [
    ["Ines", "left", "Porto"],
    ["PER", "O", "LOC"],
  ],
  [
    ["in", "Porto", "Ines", "left"],
    ["O", "LOC", "PER", "O"],
  ],
  [["Porto"], ["LOC"]],
  [[], []],
];
const ofWord = (word: string): [string, number][] => [
  [`word=${word}`, 1],
  ["length", word.length / 4],
];
const features = (words: Words) => words.map(ofWord);

/** The feature CRF's F(x, y), written out for a whole path. */
const ofPath = (words: Words, path: Words): [string, number][] =>
  path.flatMap((tag, t): [string, number][] => [
    ...ofWord(words[t]).map(([name, value]): [string, number] => [`${name} ${tag}`, value]),
    [`${path[t - 1] ?? "START"} ${tag}`, 1],
    [`${tag} END`, t === path.length - 1 ? 1 : 0],
  ]);
const candidates = (words: Words) => allPaths(words.length, 3).map((path) => path.map((tag) => tags[tag]));
const general = (l2 = 0) => new LogLinear(sentences, { features: ofPath, candidates, dtype, l2 });

function randomised<Model extends { parameters: FeatureWeights["parameters"] }>(model: Model) {
  const random = new Random(1);
  for (const parameter of model.parameters()) parameter.assign(random.normal(parameter.shape, 1, { dtype }));
  return model;
}

/** A feature chain's weights, or their gradients, under the names that `ofPath` gives. */
function byName({ weights, crf }: FeatureCrf, part: "value" | "grad") {
  const [weight, transitions, start, end] = [weights.weight, ...crf.parameters()].map(
    (x) => (part === "grad" ? x.grad : x)?.data ?? [],
  );
  return new Map(
    tags.flatMap((tag, j): [string, number][] => [
      ...weights.names.map((name, row): [string, number] => [`${name} ${tag}`, weight[row * 3 + j]]),
      ...tags.map((from, i): [string, number] => [`${from} ${tag}`, transitions[i * 3 + j]]),
      [`START ${tag}`, start[j]],
      [`${tag} END`, end[j]],
    ]),
  );
}

describe("the general model", () => {
  test.each([0, 0.5])("has the gradient expected minus observed features, plus %f times the weight", (l2) => {
    const model = randomised(general(l2));
    const { names, weight } = model.weights;
    const F = (words: Words, path: Words) =>
      names.map((name) => total(ofPath(words, path).map(([other, value]) => (other === name ? value : 0))));
    let loss = (l2 / 2) * total([...weight.data].map((w) => w * w));
    let gradient = [...weight.data].map((w) => l2 * w);
    const dot = (vector: number[]) => total(vector.map((value, i) => value * weight.data[i]));
    for (const [words, gold] of sentences) {
      const vectors = candidates(words).map((path) => F(words, path));
      const logZ = logSum(vectors.map(dot));
      const shares = vectors.map((vector) => Math.exp(dot(vector) - logZ));
      const observed = F(words, gold);
      loss += logZ - dot(observed);
      gradient = gradient.map((sum, i) => sum + total(vectors.map((vector, y) => shares[y] * vector[i])) - observed[i]);
    }
    model.loss().backward();
    expectClose(model.loss(), loss, 1e-9);
    expectClose(
      weight.grad,
      gradient.map((value) => [value]),
      1e-9,
    );
  });

  test("over all paths is the feature CRF, in loss, gradient and probabilities", () => {
    const [crf, model] = [randomised(new FeatureCrf(sentences, { features, tags, dtype, l2: 0.3 })), general(0.3)];
    const { names, weight } = model.weights;
    weight.assign(names.map((name) => [byName(crf, "value").get(name) as number]));
    expectClose(model.loss(), crf.loss().item(), 1e-9);
    for (const each of [model, crf]) each.loss().backward();
    expectClose(
      weight.grad,
      names.map((name) => [byName(crf, "grad").get(name)]),
      1e-9,
    );
    const words = ["Porto", "unseen", "Ines"];
    const [listed, ranked] = [model.probabilities(words), crf.probabilities(words, 27)];
    expect(listed.map(({ output }) => output)).toEqual(ranked.map(({ output }) => output));
    expectClose(
      listed.map(({ probability }) => probability),
      ranked.map(({ probability }) => probability),
      1e-9,
    );
    expect(model.predict(words)).toEqual(crf.predict(words));
  });

  test("over features paired with the label is logistic regression, step for step", () => {
    const examples = sentences.flatMap(([words, gold]) => words.map((word, t) => [word, gold[t]] as const));
    const paired = (word: string, tag: string) =>
      ofWord(word).map(([name, value]) => [`${name} ${tag}`, value] as const);
    const [listed, regression] = [
      new LogLinear(examples, { features: paired, candidates: () => tags, dtype, l2: 0.1 }),
      new LogisticRegression(examples, { features: ofWord, dtype, l2: 0.1 }),
    ].map((model) => model.fit({ epochs: 10, batchSize: 3, random: new Random(1) }).probabilities("Ines"));
    expect(regression.map(({ output }) => output)).toEqual(listed.map(({ output }) => output));
    expectClose(
      regression.map(({ probability }) => probability),
      listed.map(({ probability }) => probability),
    );
  });
});

test.each([
  ["LogLinear", () => general(0.2)],
  [
    "LogisticRegression",
    () =>
      new LogisticRegression(
        [
          ["Ines", "a"],
          ["in", "b"],
          ["left", "c"],
        ],
        { features: ofWord, l2: 0.2 },
      ),
  ],
  ["FeatureMemm", () => new FeatureMemm(sentences, { features, l2: 0.2 })],
  ["FeatureCrf", () => new FeatureCrf(sentences, { features })],
])("%s passes gradcheck", (_, make) => {
  const model = randomised(make());
  expect(gradcheck(() => model.loss(), model.parameters()).ok).toBe(true);
});

describe("fit", () => {
  test("finds the frequencies of the labels", () => {
    const model = new LogisticRegression(
      [..."aaab"].map((label) => [0, label] as const),
      { features: () => ["bias"] },
    );
    expectClose(
      model
        .fit({ epochs: 200 })
        .probabilities(0)
        .map(({ probability }) => probability),
      [0.75, 0.25],
      1e-3,
    );
  });

  test("in batches ends at the minimum of the whole loss, penalty included", () => {
    const model = new FeatureCrf(sentences, { features, dtype, l2: 1 }).fit({
      epochs: 300,
      batchSize: 2,
      lr: 0.05,
      random: new Random(1),
    });
    model.loss().backward();
    for (const gradient of byName(model, "grad").values()) expect(Math.abs(gradient)).toBeLessThan(0.05);
  });

  test.each(Object.entries({ FeatureCrf, FeatureMemm }))("teaches a %s with the default templates", (_, Kind) => {
    const model = new Kind(sentences).fit();
    expect(sentences.map(([words]) => model.predict(words))).toEqual(sentences.map(([, gold]) => gold));
    expect(model.predict(["Ines", "saw", "Porto"])).toEqual(["PER", "O", "LOC"]);
  });

  test("gives the strongest features and transitions", () => {
    const model = new FeatureCrf(sentences, { features: (words) => words.map((word) => [word]), l2: 0.1 }).fit();
    expect(model.strongestFeatures("LOC", 1)[0].feature).toBe("Porto");
    expect(
      model
        .strongestTransitions(2)
        .map(({ from, to }) => `${from} ${to}`)
        .sort(),
    ).toEqual(["O LOC", "PER O"]);
    const listed = new LogLinear([[0, "b"]], { features: (_, label) => [label], candidates: () => ["a", "b"] }).fit();
    expect(listed.strongestFeatures(1).map(({ feature }) => feature)).toEqual(["b"]);
    const regression = new LogisticRegression(
      [
        ["x", "a"],
        ["y", "b"],
      ],
      { features: (word: string) => [word] },
    ).fit();
    expect(regression.strongestFeatures("b").map(({ feature }) => feature)).toEqual(["y", "x"]);
  });
});

test("label bias: no later word changes a MEMM's first tag, but it does a CRF's", () => {
  const examples = ["River", "Valley", "Lake", "Smith"].map((word): [Words, Words] => [
    ["Jordan", word],
    word === "Smith" ? ["B-PER", "E-PER"] : ["B-LOC", "E-LOC"],
  ]);
  const [memm, crf] = [FeatureMemm, FeatureCrf].map((Kind) => {
    const model = new Kind(examples, { features: (words) => words.map((word) => [word]), scheme: "bioes" });
    model.fit({ epochs: 150 });
    return examples.map(([words]) => model.crf.marginals(model.emissions(words)).data[0]);
  });
  expectClose(memm, [0.75, 0.75, 0.75, 0.75], 0.01);
  expectClose(crf, [1, 1, 1, 0], 0.05);
});

test("any string is a feature's name, a repeated one counts twice, and an unknown one not at all", () => {
  const weights = new FeatureWeights(["__proto__", "constructor"], 1);
  weights.weight.assign([[1], [10]]);
  expectClose(weights.forward(weights.encode([["__proto__", "__proto__", "toString"], [], [["constructor", 0.5]]])), [
    [2],
    [0],
    [5],
  ]);
});

test.each<[string, () => unknown]>([
  ["needs at least one example", () => new FeatureCrf([])],
  ["l2 must be at least 0, not -1", () => general(-1)],
  ["batchSize must be a whole number from 1, not 0", () => general().fit({ batchSize: 0 })],
  ['example 0: ["X"] is not one of the candidates', () => general().loss([[["Porto"], ["X"]]])],
  ['example 1: "X" is not one of the tags', () => new FeatureCrf(sentences).loss([sentences[0], [["a"], ["X"]]])],
  ["example 0: it has 2 tokens, but 1 tags", () => new FeatureCrf([[["a", "b"], ["O"]]]).fit()],
  ["at token 0, I may not begin a sentence", () => new FeatureCrf([[["a"], ["I"]]], { scheme: "bio" }).fit()],
  ["one list for each of the 3 tokens, not 0", () => new FeatureCrf(sentences, { features: () => [] })],
  ['as a list, not as the string "Ines"', () => new FeatureCrf(sentences, { features: (words) => words })],
  [
    'the feature "x" has the value NaN',
    () => new LogisticRegression([[0, "a"]], { features: () => [["x", NaN]] }).fit(),
  ],
  [
    '"z" is not one of the labels',
    () => new LogisticRegression([[0, "a"]], { features: () => [] }).strongestFeatures("z"),
  ],
  [
    "this input has no candidates",
    () => new LogLinear([[[1], 1]], { features: () => [], candidates: (x: number[]) => x }).predict([]),
  ],
])("refuses bad input: %s", (message, run) => {
  expect(run).toThrow(message);
});
