// A mistake gets an error that says what to do.
import * as ag from "@backtag/autograd";
import * as lstm from "@backtag/lstm";
import { describe, expect, test } from "vitest";

type Tensor = ag.Tensor;

const leaf = (values: ag.NestedArray) => ag.tensor(values, { dtype: "float64", requiresGrad: true });
const linear = () => new ag.Linear({ inFeatures: 2, outFeatures: 2 });

describe("a gradient that has no graph", () => {
  test("cannot be differentiated, however it was got", () => {
    const x = leaf(2);
    const [slope] = ag.grad(ag.pow(x, 3), [x]);
    ag.pow(x, 3).backward();
    for (const d of [slope, x.grad as Tensor, ag.sum(ag.mul(slope, slope))]) {
      expect(() => ag.grad(d, [x])).toThrow("createGraph");
      expect(() => d.backward()).toThrow("createGraph");
    }
  });

  test("is refused as part of a loss, unless it is detached", () => {
    const x = leaf(2);
    const [slope] = ag.grad(ag.pow(x, 3), [x]);
    ag.add(x, ag.pow(slope.detach(), 2)).backward();
    expect(() => ag.add(x, ag.pow(slope, 2)).backward()).toThrow("createGraph");
    expect(x.grad?.item()).toBe(1);
  });

  test("is not mistaken for the constant gradient of a linear function", () => {
    const x = leaf(2);
    expect(ag.grad(ag.grad(ag.mul(x, 3), [x], { createGraph: true })[0], [x])[0].item()).toBe(0);
  });
});

describe("own ops", () => {
  const each = (x: Tensor, f: (v: number) => number) => new ag.Tensor(x.data.map(f), x.shape);
  const slopeOf = (y: Tensor, x: Tensor) => ag.grad(ag.sum(y), [x], { createGraph: true })[0];
  const POINTS = [-0.7, 0, 0.2, 0.9];

  test.each<[string, (x: Tensor) => ag.Derivatives]>([
    ["one for each input", (x) => [(g) => ag.mul(g, each(x, Math.cos))]],
    ["joint", (x) => (g) => [ag.mul(g, each(x, Math.cos))]],
    ["in rows", (x) => [(g) => ({ rows: Int32Array.of(0, 1, 2, 3), values: ag.mul(g, each(x, Math.cos)) })]],
  ])("a derivative that is %s is right once, and refused the second time", (_, derivativesAt) => {
    const x = leaf(POINTS);
    const slope = slopeOf(ag.record("own", each(x, Math.sin), [x], derivativesAt(x)), x);
    expect(slope.toArray()).toEqual(POINTS.map(Math.cos));
    expect(() => slopeOf(slope, x)).toThrow(/^own: .*higherOrder: true/);
  });

  test("with higherOrder, a derivative made of ops is differentiated again", () => {
    const x = leaf(POINTS);
    const y = ag.record("own", each(x, Math.exp), [x], [(g, y) => ag.mul(g, y)], { higherOrder: true });
    expect(slopeOf(slopeOf(y, x), x).toArray()).toEqual(POINTS.map(Math.exp));
  });

  test("rows outside the input are refused", () => {
    const x = leaf([1]);
    const y = ag.record("own", ag.tensor([1]), [x], [(g) => ({ rows: Int32Array.of(1), values: g })]);
    expect(() => y.backward()).toThrow("own: index 1 is not one of 0 to 0");
  });

  test("gradcheck names the parameter whose gradient is wrong, and can throw", () => {
    const layer = linear();
    const twice = (x: Tensor) => ag.record("twice", ag.mul(x, 2), [x], [(g) => g]);
    const loss = () => ag.add(ag.sum(layer.weight), ag.sum(twice(layer.bias)));
    expect(ag.gradcheck(loss, layer.namedParameters())).toMatchObject({ ok: false, worst: { name: "bias" } });
    const loudly = { raiseException: true };
    expect(() => ag.gradcheck(loss, layer.namedParameters(), loudly)).toThrow("of bias, backward gives 1 but");
    expect(ag.gradcheck(() => ag.exp(layer.weight), layer.namedParameters(), loudly).ok).toBe(true);
  });
});

describe("what where does not choose has the gradient 0", () => {
  const above = (x: Tensor, bound = 0.5) => ag.gt(x, bound);
  const column = (x: Tensor) => ag.unsqueeze(x, 1);

  test.each<[string, (x: Tensor) => Tensor, number[]]>([
    ["log", (x) => ag.where(above(x), ag.log(x), 0), [0, 0, 0.25]],
    ["the second side", (x) => ag.where(ag.le(x, 0.5), x, ag.sqrt(x)), [1, 1, 0.25]],
    ["a chain of ops", (x) => ag.where(above(x), ag.mul(x, ag.log(x)), 0), [0, 0, Math.log(4) + 1]],
    ["nested", (x) => ag.where(above(x), ag.where(ag.lt(x, 9), ag.div(1, x), 0), 0), [0, 0, -1 / 16]],
    ["broadcast", (x) => ag.where(column(above(x)), ag.mul(ag.log(column(x)), ag.tensor([1, 1])), 0), [0, 0, 0.5]],
    [
      "chosen twice",
      (x) => {
        const y = ag.sqrt(x);
        return ag.add(ag.where(above(x), y, 0), ag.where(above(x, 1), y, 0));
      },
      [0, 0, 0.5],
    ],
  ])("%s", (_, f, expected) => {
    const x = leaf([-1, 0, 4]);
    ag.sum(f(x)).backward();
    expect(x.grad?.toArray()).toEqual(expected.map((value) => expect.closeTo(value, 12)));
  });

  test("to the second order too", () => {
    const x = leaf([0, 2]);
    const [slope] = ag.grad(ag.sum(ag.where(above(x), ag.log(x), 0)), [x], { createGraph: true });
    expect(ag.grad(ag.sum(slope), [x])[0].toArray()).toEqual([0, -0.25]);
  });

  test("but a NaN stays where the number is used, by where or by another op", () => {
    const x = leaf([-1, 0]);
    const y = ag.sqrt(x);
    for (const used of [ag.where(ag.lt(x, 1), ag.mul(y, y), 0), ag.add(ag.mul(y, y), ag.where(above(x), y, 0))]) {
      expect(ag.grad(ag.sum(used), [x])[0].toArray()).toEqual([NaN, NaN]);
    }
  });
});

describe("a sparse table's grad", () => {
  function afterTwoSteps(touch: (weight: Tensor) => unknown) {
    const table = new ag.Embedding({ numEmbeddings: 3, embeddingDim: 1 });
    table.weight.assign([[0], [0], [0]]);
    const optimizer = new ag.Sgd(table.parameters(), { lr: 1, momentum: 0.5 });
    for (const id of [0, 1]) {
      optimizer.zeroGrad();
      table.forward([id]).backward();
      touch(table.weight);
      table.forward([id]).backward();
      optimizer.step();
    }
    return [...table.weight.data];
  }

  test("can be looked at without changing a step", () => {
    expect(afterTwoSteps(() => {})).toEqual([-2, -2, 0]);
    expect(afterTwoSteps(({ grad }) => grad)).toEqual([-2, -2, 0]);
  });

  test("can be changed", () => {
    expect(afterTwoSteps(({ grad }) => grad?.assign(ag.zeros([3, 1])))).toEqual([-1, -1, 0]);
    expect(afterTwoSteps(({ grad }) => grad?.data.fill(1, 2))).toEqual([-2, -2, -2.5]);
  });
});

describe("weights that would not train", () => {
  test.each<[string, () => unknown]>([
    ["kept", linear],
    ["kept", () => leaf(1)],
    ["kept[0][a][0][gate]", () => [{ a: [{ gate: linear() }] }]],
    ["kept[500]", () => [...new Array(500).fill(null), linear()]],
    ["kept[top]", () => new Map([["top", linear()]])],
    ["kept[…]", () => new Set([linear()])],
  ])("a part that is only kept in %s is refused, each time", (path, make) => {
    class Model extends ag.Module {
      known = this.register("known", linear());
      kept: unknown = null;
    }
    const model = new Model();
    expect(model.parameters()).toHaveLength(2);
    model.kept = make();
    expect(() => model.parameters()).toThrow(`Model.${path} is not registered`);
    expect(() => ag.saveWeights(model)).toThrow(`Model.${path} is not registered`);
  });

  test("so is a layer that is added to a list later", () => {
    class Model extends ag.Module {
      layers = [this.register("first", linear())];
    }
    const model = new Model();
    expect(model.parameters()).toHaveLength(2);
    model.layers.push(linear());
    expect(() => model.parameters()).toThrow("Model.layers[1] is not registered");
  });

  test("a frozen part has to say so, and is saved but not trained", () => {
    class Model extends ag.Module {
      constructor(part: Tensor | ag.Module, options?: ag.RegisterOptions) {
        super();
        this.register("w", part, options);
      }
    }
    expect(() => new Model(ag.zeros([1]))).toThrow(/"w" would never train.*frozen: true/);
    expect(() => new Model(ag.mul(leaf(1), 0.1))).toThrow('"w" is the result of an op');
    for (const [part, saved] of [
      [ag.zeros([1]), 1],
      [leaf(1), 1],
      [linear(), 2],
    ] as const) {
      const model = new Model(part, { frozen: true });
      expect([model.parameters().length, model.stateDict().size]).toEqual([0, saved]);
    }
  });

  test("constants, results, a parent, and parts that are registered elsewhere may be kept", () => {
    class Child extends ag.Module {
      own = this.register("own", linear());
      constructor(
        readonly parent: ag.Module,
        readonly tied: ag.Module,
        readonly weight: Tensor,
      ) {
        super();
      }
    }
    class Model extends ag.Module {
      first = this.register("first", linear());
      child = this.register("child", new Child(this, this.first, this.first.weight));
      layers = [0, 1].map((i) => this.register(`layers.${i}`, new lstm.BiLstm({ inputSize: 2, hiddenSize: 1 })));
      mask = ag.zeros([2]);
      last = this.first.forward(this.mask);
    }
    expect(new Model().parameters()).toHaveLength(20);
  });

  test("an optimiser of nothing that trains, or of an op's result, is refused", () => {
    expect(() => new ag.Adam([])).toThrow("Adam was given no parameters");
    expect(() => new ag.Sgd([ag.zeros([1])], { lr: 1 })).toThrow("no parameters that have requiresGrad");
    expect(() => new ag.AdamW([ag.mul(leaf(1), 0.1)])).toThrow("only leaves train");
  });

  test("assign refuses to cut a gradient", () => {
    const [u, v] = ["u", "v"].map((name) => leaf([[2]]).named(name));
    const table = leaf([[0]]).named("transitions");
    table.assign(ag.matmul(u, v).detach());
    ag.noGrad(() => table.assign(ag.matmul(u, v)));
    table.assign(u);
    expect(() => table.assign(ag.matmul(u, v))).toThrow("into transitions, so no gradient would reach u, v");
    expect(table.item()).toBe(2);
  });

  test("a Linear without a bias has none to train or to add", () => {
    const layer = new ag.Linear({ inFeatures: 2, outFeatures: 1, bias: false });
    layer.weight.assign([[3, 4]]);
    expect([layer.bias, [...layer.stateDict().keys()]]).toEqual([null, ["weight"]]);
    expect(layer.forward(ag.tensor([1, 2])).item()).toBe(11);
  });
});

describe("options", () => {
  test("each misspelt option is refused, with its spelling", () => {
    const x = leaf([[1, 2]]);
    const sizes = { inputSize: 2, hiddenSize: 2 };
    const reductions = [ag.sum, ag.mean, ag.max, ag.min, ag.argmax, ag.logsumexp];
    type Call = [wrong: string, right: string, call: (options: never) => unknown];
    const calls: Call[] = [
      ...reductions.map((reduce): Call => ["keepdim", "keepDim", (o) => reduce(x, 0, o)]),
      ["requires_grad", "requiresGrad", (o) => ag.tensor(1, o)],
      ["requireGrad", "requiresGrad", (o) => ag.tensor(new Float64Array(1), o)],
      ["dType", "dtype", (o) => ag.zeros([1], o)],
      ["labl", "label", (o) => ag.full([1], 1, o)],
      ["requiresgrad", "requiresGrad", (o) => new ag.Random(1).normal([1], 1, o)],
      ["create_graph", "createGraph", (o) => ag.grad(ag.sum(x), [x], o)],
      ["gradOutputs", "gradOutput", (o) => [...ag.backwardSteps(ag.sum(x), o)]],
      ["aTol", "atol", (o) => ag.gradcheck(ag.exp, [x], o)],
      ["reductoin", "reduction", (o) => ag.crossEntropy(x, [0], o)],
      ["trainig", "training", (o) => ag.dropout(x, 0.5, o)],
      ["weight_decay", "weightDecay", (o) => new ag.Adam([x], o)],
      ["beta", "betas", (o) => new ag.AdamW([x], o)],
      ["momentun", "momentum", (o: object) => new ag.Sgd([x], { lr: 1, ...o })],
      ["Bias", "bias", (o: object) => new ag.Linear({ inFeatures: 1, outFeatures: 1, ...o })],
      ["spars", "sparse", (o: object) => new ag.Embedding({ numEmbeddings: 1, embeddingDim: 1, ...o })],
      ["strides", "stride", (o: object) => new ag.Conv1d({ inChannels: 1, outChannels: 1, kernelSize: 1, ...o })],
      ["renames", "rename", (o) => ag.loadWeights(linear(), ag.saveWeights(linear()), o)],
      ["num_layers", "numLayers", (o: object) => new lstm.Lstm({ ...sizes, ...o })],
      ["numLayer", "numLayers", (o: object) => new lstm.BiLstm({ ...sizes, ...o })],
      ["forget_bias", "forgetBias", (o: object) => new lstm.LstmCell({ ...sizes, ...o })],
    ];
    for (const [wrong, right, call] of calls) {
      expect(() => call({ [wrong]: true } as never)).toThrow(`no option "${wrong}". Did you mean "${right}"?`);
    }
  });

  test("an option of PyTorch's is told what to use instead", () => {
    const advice = {
      bidirectional: "BiLstm reads",
      batch_first: "batch always comes first",
      dropout: "It has inputSize",
    };
    for (const [name, text] of Object.entries(advice)) {
      expect(() => new lstm.Lstm({ inputSize: 1, hiddenSize: 1, [name]: true })).toThrow(text);
    }
  });

  const x = leaf([[1, 2]]);
  const random = new ag.Random(1);
  const cell = new lstm.LstmCell({ inputSize: 2, hiddenSize: 2 });

  test.each<[string, () => unknown]>([
    ["{ keepDim }, not true", () => ag.mean(x, -1, true as never)],
    ["{ training, random }, not false", () => ag.dropout(x, 0.5, false as never)],
    ["{ training, random }, not a Random", () => ag.dropout(x, 0.5, random as never)],
    ['not "float64"', () => ag.tensor(1, "float64" as never)],
    ["not 0.01", () => new ag.Adam([x], 0.01 as never)],
    ["two numbers", () => new ag.Adam([x], { betas: [0.9] as never })],
    ["label }, not 1", () => random.normal([2], 0, 1 as never)],
    ["label }, not 1", () => random.uniform([2], -1, 1 as never)],
    ["deviation must be a number, not the object { dtype }", () => random.normal([2], { dtype: "float64" } as never)],
    ["value must be a number, not undefined", () => ag.full([2], undefined as never)],
    ["not by name, but this is the object { dim }", () => ag.sum(x, { dim: 1 } as never)],
    ["not by name, but this is the object { dim }", () => ag.concat([x, x], { dim: 1 } as never)],
    ["but this is a Tensor", () => ag.max(x, x as never)],
    ["a seed is a number or a string", () => new ag.Random({ seed: 1 } as never)],
    ["state must be { hidden, cell }", () => cell.forward(x, [x, x] as never)],
    ["state must be { hidden, cell }", () => cell.forward(x, { hidden: x, cell: ag.zeros([1, 1]) })],
  ])("a misplaced argument is refused: %s", (message, call) => {
    expect(call).toThrow(message);
  });

  test("add takes any number of terms", () => {
    const terms = [1, 2, 3].map((value) => leaf(value));
    const total = ag.add(terms[0], terms[1], terms[2], 4);
    expect([total, ...ag.grad(total, terms)].map((one) => one.item())).toEqual([10, 1, 1, 1]);
  });

  test("normal and uniform have a scale of 1 by default", () => {
    for (const kind of ["normal", "uniform"] as const) {
      expect(new ag.Random(1)[kind]([2]).data).toEqual(new ag.Random(1)[kind]([2], 1).data);
    }
  });

  test("sizes that are not given by name get an example", () => {
    for (const Layer of [ag.Linear, ag.Embedding, ag.Conv1d, lstm.Lstm, lstm.BiLstm, lstm.LstmCell]) {
      for (const given of [[], [2, 3], [{ in_features: 2 }]]) {
        expect(() => Reflect.construct(Layer, given)).toThrow(`as in new ${Layer.name}({ `);
      }
    }
    expect(() => new ag.Sgd([leaf(1)], 0.1 as never)).toThrow("{ lr: 0.1 }");
  });
});

describe("what is not a tensor", () => {
  const NO_OPS =
    /^([A-Z].*|tensor|zeros|ones|eye|arange|oneHot|full|detectAnomaly|noGrad|enableGrad|with.*|serveKernels|manualSeed|record|.*Weights|gradcheck)$/;
  const TAKE_NUMBERS = /^(add|sub|mul|div|pow|logaddexp|maximum|minimum|eq|ne|lt|le|gt|ge)$/;

  test("every exported op takes it, or says what to pass", () => {
    const ops = Object.entries(ag).filter(([name]) => !NO_OPS.test(name)) as [string, (...all: unknown[]) => Tensor][];
    expect(ops.length).toBeGreaterThan(40);
    for (const [name, op] of ops) {
      for (const given of [2, [1, 2], Float32Array.of(1), "2", {}, undefined]) {
        const second =
          name === "lookup" || name === "crossEntropy"
            ? [0]
            : name === "grad"
              ? [leaf(1)]
              : name === "moveRows"
                ? {}
                : 2;
        const third = /^(grad|dropout|crossEntropy)$/.test(name) ? {} : 1;
        const call = () => [...((op(given, name === "backwardSteps" ? {} : second, third) as never) ?? [])];
        if (given === 2 && TAKE_NUMBERS.test(name)) expect(op(2, 2).shape).toEqual([]);
        else expect(call, `${name} of ${given}`).toThrow(/tensor\(values\) makes one|a list/);
      }
    }
  });

  test("so does every layer, and all that takes parameters", () => {
    const sizes = { inputSize: 2, hiddenSize: 2 };
    const conv = new ag.Conv1d({ inChannels: 2, outChannels: 1, kernelSize: 1 });
    for (const layer of [linear(), conv, new lstm.Lstm(sizes), new lstm.LstmCell(sizes)]) {
      expect(() => layer.forward([[1, 2]] as never)).toThrow("expected a tensor, not an array");
    }
    for (const given of [linear(), linear().namedParameters(), leaf(1), [[1]]] as never[]) {
      expect(() => new ag.Adam(given)).toThrow("Adam takes a list of tensors");
      expect(() => ag.clipGradNorm(given, 1)).toThrow("clipGradNorm takes a list of tensors");
    }
    for (const given of [linear(), leaf(1), [[1]]] as never[]) {
      expect(() => ag.gradcheck(ag.exp, given)).toThrow("gradcheck takes a list of tensors");
    }
  });

  test("a Tensor of whole numbers holds floats", () => {
    for (const data of [Uint16Array.of(1, 2), BigInt64Array.of(1n, 2n), [1, 2]]) {
      const x = new ag.Tensor(data as never, [2]);
      expect([x.toArray(), x.assign([0.5, -1]).toArray()]).toEqual([
        [1, 2],
        [0.5, -1],
      ]);
    }
    expect(() => Reflect.construct(ag.Tensor, [new Uint16Array(2)])).toThrow("pass a shape too");
  });

  test("lengths may be any typed array", () => {
    const layer = new lstm.BiLstm({ inputSize: 2, hiddenSize: 2 });
    const x = new ag.Random(1).normal([3, 4, 2], 1);
    const expected = layer.forward(x, [4, 0, 2]).output.data;
    for (const lengths of [
      Int32Array.of(4, 0, 2),
      Uint8Array.of(4, 0, 2),
      Float32Array.of(4, 0, 2),
      BigInt64Array.of(4n, 0n, 2n),
    ]) {
      expect(layer.forward(x, lengths).output.data).toEqual(expected);
    }
    expect(() => layer.forward(x, ag.tensor([4, 0, 2]) as never)).toThrow("lengths must be a list");
  });

  test("operators see a tensor's one number, and refuse several, a sum, or to lose a gradient", () => {
    const [ten, two] = [ag.tensor(10), ag.tensor(2)];
    expect([ten < two, ten > two, Number(ten), `${two}`]).toEqual([false, true, 10, two.toString()]);
    expect(() => ag.tensor([1, 2]) < two).toThrow("use ops such as mul and lt");
    expect(() => Math.exp(leaf(0) as never)).toThrow("no gradient passes through");
    expect(() => (ten as never as number) + 1).toThrow("use add");
  });
});

describe("async functions", () => {
  test("withBackend holds until its promise settles, either way", async () => {
    const opName = () => ag.logMatmulExp(leaf([[1]]), leaf([[1]])).op?.name;
    const fused = opName();
    const later = async () => (await new Promise((resolve) => setTimeout(resolve))) ?? opName();
    expect(fused).not.toBe("logsumexp");
    expect([await ag.withBackend("plain", later), opName()]).toEqual(["logsumexp", fused]);
    await expect(ag.withBackend("plain", () => Promise.reject(new Error("mine")))).rejects.toThrow("mine");
    expect(opName()).toBe(fused);
  });

  test("noGrad and enableGrad refuse them", () => {
    expect(() => ag.noGrad(async () => {})).toThrow("noGrad cannot hold across an await");
    expect(() => ag.enableGrad(async () => {})).toThrow("enableGrad cannot hold across an await");
  });
});

describe("descent written by hand finds the minimum", () => {
  const lossOf = (w: Tensor) => ag.sum(ag.pow(ag.sub(w, 3), 2));
  const stepped = (w: Tensor, g: Tensor) => ag.sub(w, ag.mul(g, 0.1));
  const byBackward = (w: Tensor) => {
    w.grad = null;
    lossOf(w).backward();
    return w.grad as unknown as Tensor;
  };
  const byGrad = (w: Tensor) => ag.grad(lossOf(w), [w])[0];

  test.each<[string, (w: Tensor, g: Tensor, velocity: Tensor) => Tensor]>([
    ["assign", (w, g) => w.assign(stepped(w, g))],
    ["assign under noGrad", (w, g) => ag.noGrad(() => w.assign(stepped(w, g)))],
    [
      "momentum and decay",
      (w, g, v) => w.assign(stepped(w, v.assign(ag.add(ag.mul(v, 0.5), ag.add(g, ag.mul(w, 1e-9)))))),
    ],
    ["a detached leaf", (w, g) => Object.assign(stepped(w, g).detach(), { requiresGrad: true })],
    [
      "a leaf made under noGrad",
      (w, g) =>
        Object.assign(
          ag.noGrad(() => stepped(w, g)),
          { requiresGrad: true },
        ),
    ],
    ["plain numbers", (w, g) => leaf(w.item() - 0.1 * g.item())],
  ])("with %s", (_, update) => {
    for (const gradientOf of [byBackward, byGrad]) {
      let w = leaf(0);
      const velocity = ag.zeros([]);
      for (let step = 0; step < 60; step++) w = update(w, gradientOf(w), velocity);
      expect(w.item()).toBeCloseTo(3, 4);
    }
  });
});
