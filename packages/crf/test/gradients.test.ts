import {
  backwardSteps,
  crossEntropy,
  grad,
  gradcheck,
  mul,
  noGrad,
  Random,
  reshape,
  Sgd,
  sum,
  type Tensor,
  tensor,
  toDot,
  withBackend,
} from "@backtag/autograd";
import { Crf, forwardAlgorithm, Memm } from "@backtag/crf";
import { describe, expect, test, vi } from "vitest";
import { crfWith, expectClose, KINDS, padded, paddedEdges, range, table } from "./helpers.js";

// Four sentences of three tags are enough for a step to be fused.
const lengths = [4, 0, 1, 2];
const gold = [[1, 2, 0, 1], [], [0], [1, 1]];
const partial = [[1, null, [0, 2], 1], [], [null], [[0, 1], 1]];
const cost = [
  [0, 1, 0.5],
  [2, 0, 0.25],
  [3, 1, 0],
];

const questions: Record<string, (crf: Crf, emissions: Tensor) => Tensor> = {
  loss: (crf, emissions) => crf.loss(emissions, gold),
  "mean loss": (crf, emissions) => crf.loss(emissions, gold, lengths, { reduction: "mean" }),
  "loss with a cost": (crf, emissions) => crf.loss(emissions, gold, lengths, { cost, reduction: "none" }),
  "loss from partial labels": (crf, emissions) => crf.loss(emissions, partial, lengths, { cost }),
  "the loss's own gradient": (crf, emissions) =>
    grad(crf.loss(emissions, gold), [crf.transitions], { createGraph: true })[0],
  score: (crf, emissions) => crf.score(emissions, gold),
  "pinned log Z": (crf, emissions) => crf.logPartition(emissions, lengths, { pinned: partial }),
  "best score": (crf, emissions) => crf.bestScore(emissions, lengths),
  marginals: (crf, emissions) => crf.marginals(emissions, lengths),
  "pair marginals": (crf, emissions) => crf.pairMarginals(emissions, lengths, { pinned: partial }),
  entropy: (crf, emissions) => crf.entropy(emissions, lengths),
};

describe.each(KINDS)("gradcheck of %s", (_, Kind) => {
  describe.each(["plain", "simd"] as const)("on the %s backend", (backend) => {
    test.each(Object.keys(questions))("%s", (name) => {
      const random = new Random(name);
      const draw = () => 4 * random.next() - 2;
      const scores = { transitions: table(3, 3, draw), start: range(3).map(draw), end: range(3).map(draw) };
      const crf = crfWith(scores, { tags: ["O", "B", "I"], scheme: "bio" }, Kind);
      const emissions = padded(
        lengths.map((length) => table(length, 3, draw)),
        4,
        3,
      );
      const result = withBackend(backend, () =>
        gradcheck(() => questions[name](crf, emissions), [emissions, ...crf.parameters()]),
      );
      expect(result.ok, JSON.stringify(result.worst)).toBe(true);
    });
  });
});

describe.each(KINDS)("gradcheck of %s, to the second order", (_, Kind) => {
  const questions: Record<string, (crf: Crf, emissions: Tensor, transitions: Tensor) => Tensor> = {
    loss: (crf, x, transitions) => crf.loss(x, gold, lengths, { transitions, cost, reduction: "none" }),
    "loss from partial labels": (crf, x, transitions) => crf.loss(x, partial, lengths, { transitions }),
    score: (crf, x, transitions) => crf.score(x, gold, lengths, { transitions }),
    "pinned log Z": (crf, x, transitions) => crf.logPartition(x, lengths, { transitions, pinned: partial }),
    marginals: (crf, x, transitions) => crf.marginals(x, lengths, { transitions }),
    "pair marginals": (crf, x, transitions) => crf.pairMarginals(x, lengths, { transitions, pinned: partial }),
    entropy: (crf, x, transitions) => crf.entropy(x, lengths, { transitions }),
  };

  const square = (x: Tensor) => mul(x, x);

  describe.each(["a given table", "a table for each edge"])("with %s", (source) => {
    test.each(Object.keys(questions))("%s", (name) => {
      const random = new Random(name);
      const draw = () => 4 * random.next() - 2;
      const crf = new Kind({ tags: ["O", "B", "I"], scheme: "bio", dtype: "float64" });
      const sentences = lengths.map((length) => table(length, 3, draw));
      const edges = lengths.map((length) => range(length - 1).map(() => table(3, 3, draw)));
      const emissions = padded(sentences, 4, 3);
      const transitions = source === "a given table" ? tensor(table(3, 3, draw)) : paddedEdges(edges, 4, 3);
      const answer = () => questions[name](crf, emissions, transitions);
      // Squared, because probabilities add up to 1 and a score is linear: a plain sum would have nothing to check.
      const slope = () => grad(sum(square(answer())), [transitions], { createGraph: true })[0];
      for (const f of [answer, slope]) {
        const result = gradcheck(f, [transitions, emissions]);
        expect(result.ok, JSON.stringify(result.worst)).toBe(true);
      }
      transitions.requiresGrad = true;
      sum(square(answer())).backward();
      expect(transitions.grad?.data.some((value) => value !== 0)).toBe(true);
      expect(crf.transitions.grad).toBe(null);
    });
  });
});

describe("frozen transitions", () => {
  test.each(["plain", "simd"] as const)("at zero give cross-entropy, in value and gradient (%s)", (backend) => {
    const emissions = new Random(1).normal([2, 3, 4], 5, { dtype: "float64", requiresGrad: true });
    const crf = new Crf({ tags: ["a", "b", "c", "d"], frozen: true });
    const paths = [
      [0, 3, 3],
      [2, 1, 0],
    ];
    const loss = withBackend(backend, () => crf.loss(emissions, paths));
    const perToken = crossEntropy(reshape(emissions, [6, 4]), paths.flat(), { reduction: "sum" });
    expectClose(loss, perToken.item(), 1e-12);
    expectClose(grad(loss, [emissions])[0], grad(perToken, [emissions])[0].toArray(), 1e-12);
  });

  test("stay as they are through training and through questions", () => {
    const crf = new Crf({ tags: ["a", "b"], frozen: true, dtype: "float64" });
    const emissions = new Random(1).normal([1, 3, 2], 1, { dtype: "float64" });
    expect(crf.entropy(emissions).requiresGrad).toBe(false);
    expect(crf.marginals(emissions).requiresGrad).toBe(false);
    expect([emissions.requiresGrad, crf.parameters().length]).toEqual([false, 0]);
    emissions.requiresGrad = true;
    crf.loss(emissions, [[0, 1, 1]]).backward();
    new Sgd([emissions, ...crf.namedParameters().values()], { lr: 1 }).step();
    expectClose(
      crf.transitions,
      [
        [0, 0],
        [0, 0],
      ],
      0,
    );
  });
});

describe("whoever looks at the graph sees the loop as it is written", () => {
  const lossOf = (tags: number) => {
    const crf = new Crf({ tags: range(tags).map(String), dtype: "float64" });
    const random = new Random(1);
    crf.transitions.assign(random.normal([tags, tags], 1));
    const emissions = random.normal([3, 4, tags], 1, { dtype: "float64", requiresGrad: true });
    return { emissions, loss: crf.loss(emissions, gold.slice(0, 3)) };
  };
  const opsUnder = ({ op }: Tensor): string[] => (op ? [op.name, ...op.inputs.flatMap(opsUnder)] : []);

  test("a small example runs on general primitives alone", () => {
    const ops = new Set(opsUnder(lossOf(3).loss));
    expect([...ops].sort().join(" ")).toBe("add logsumexp moveRows reshape sub sum transpose unstack where");
  });

  test("with few tags, backwardSteps gives the nodes and gradients of the plain backend", () => {
    const [{ loss }, plain] = [lossOf(3), withBackend("plain", () => lossOf(3))];
    const [seen, expected] = [loss, plain.loss].map((output) => [...backwardSteps(output)]);
    const names = (steps: typeof seen) => steps.map(({ node }) => `${node.label} = ${node.op?.name}`);
    expect(names(seen)).toEqual(names(expected));
    expect(names(seen)).toEqual(expect.arrayContaining(["obs = unstack", "scores = add", "previous = where"]));
    for (const [i, { gradient }] of seen.entries()) expectClose(gradient, expected[i].gradient.toArray(), 1e-12);
  });

  test("with many tags, toDot draws the fused step and changes nothing, and a changed score is noticed", () => {
    const [{ loss, emissions }, plain] = [lossOf(9), withBackend("plain", () => lossOf(9))];
    const ops = opsUnder(loss);
    expect([loss, plain.loss].map((output) => noGrad(() => toDot(output)).includes("logMatmulExp"))).toEqual([
      true,
      false,
    ]);
    expect(opsUnder(loss)).toEqual(ops);
    loss.backward();
    expectClose(emissions.grad, grad(plain.loss, [plain.emissions])[0].toArray(), 1e-12);

    const crf = new Crf({ tags: range(9).map(String), dtype: "float64" });
    const logZ = sum(crf.logPartition(emissions));
    crf.transitions.assign(tensor(table(9, 9, () => 1)));
    expect(() => [...backwardSteps(logZ)]).toThrow("changed after");
  });
});

describe("from 1,000 to 10,000 tokens, the work grows tenfold", () => {
  /** How many tensors `run` makes, and how many numbers it allocates. */
  function count(run: () => unknown) {
    let numbers = 0;
    const counted = <Data extends { length: number }>(data: Data) => {
      numbers += data.length;
      return data;
    };
    const arrays = { Float32Array, Float64Array, Int32Array };
    const shared = Object.getPrototypeOf(Float32Array.prototype);
    const { slice } = shared;
    const nextId = () => mul(1, 1).id;
    const first = nextId();
    try {
      for (const [name, Real] of Object.entries(arrays)) {
        // A view of the kernels' memory allocates nothing.
        const construct = (_: unknown, given: unknown[]) =>
          given[0] instanceof ArrayBuffer ? Reflect.construct(Real, given) : counted(Reflect.construct(Real, given));
        vi.stubGlobal(name, new Proxy(Real, { construct }));
      }
      shared.slice = function (...bounds: number[]) {
        return counted(slice.apply(this, bounds));
      };
      run();
    } finally {
      shared.slice = slice;
      vi.unstubAllGlobals();
    }
    return { tensors: nextId() - first, numbers };
  }

  function expectLinear(short: ReturnType<typeof count>, long: ReturnType<typeof count>) {
    for (const kind of ["tensors", "numbers"] as const) {
      expect(long[kind] / short[kind], kind).toBeGreaterThan(9);
      expect(long[kind] / short[kind], kind).toBeLessThan(10.1);
    }
  }

  const emissionsOf = (time: number) => new Random(1).normal([2, time, 6], 1, { requiresGrad: true });
  const tags = ["O", "B", "I", "B-X", "I-X", "B-Y"];

  test.each([
    { Kind: Crf, backend: "plain" },
    { Kind: Crf, backend: "simd" },
    { Kind: Memm, backend: "simd" },
  ] as const)("the loss of $Kind.name, forward and backward ($backend)", ({ Kind, backend }) => {
    const [short, long] = [1000, 10_000].map((time) => {
      const [crf, emissions] = [new Kind({ tags, scheme: "bio" }), emissionsOf(time)];
      const paths = [time, time / 2].map((length) => range(length).map((t) => t % 3));
      let loss: Tensor;
      return withBackend(backend, () => ({
        forward: count(() => {
          loss = sum(crf.loss(emissions, paths));
        }),
        backward: count(() => loss.backward()),
      }));
    });
    expectLinear(short.forward, long.forward);
    expectLinear(short.backward, long.backward);
  });

  test.each(["decode", "pairMarginals", "entropy"] as const)("%s", (question) => {
    const [short, long] = [1000, 10_000].map((time) => {
      const emissions = new Random(1).normal([1, time, 6], 1);
      return count(() => noGrad(() => new Crf({ tags })[question](emissions)));
    });
    expectLinear(short, long);
  });
});

test("a table that is written to between two calls is read afresh", () => {
  const random = new Random(1);
  const [emissions, transitions] = [
    [2, 4, 6],
    [6, 6],
  ].map((shape) => random.normal(shape, 1, { dtype: "float64" }));
  const logZ = () => forwardAlgorithm({ emissions, transitions }).total.toArray<number[]>();
  const before = logZ();
  for (let i = 0; i < transitions.size; i++) transitions.data[i] += 1;
  expect(logZ()).toEqual(before.map((total) => expect.closeTo(total + 3, 9)));
});
