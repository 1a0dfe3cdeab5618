// What `npm run bench:ops` times: every public op and layer, and a few small networks, each with its twin in PyTorch.
import type { Dtype, LayerNorm, Linear, Module, Optimizer, Tensor } from "@backtag/autograd";
import * as ag from "@backtag/autograd/checked";
import { BiLstm, Lstm, LstmCell } from "@backtag/lstm";

type Run = (...inputs: Tensor[]) => Tensor;

export interface Case {
  name: string;
  /** Of the inputs, which are random numbers between 0.5 and 1.5 that want gradients. */
  shapes: number[][];
  /** Makes the function to time. It gives the weights too, if there are any. */
  ours(dtype: Dtype, inputs: Tensor[]): { run: Run; weights?: Tensor[] };
  /** A Python expression of the inputs `x`, `y` and `z`, the indices `ids`, and the `layer`. */
  theirs: string;
  /** A Python expression that makes the layer. */
  layer?: string;
}

const op = (name: string, shapes: number[][], run: Run, theirs: string): Case => ({
  name,
  shapes,
  ours: () => ({ run }),
  theirs,
});

function layer<Layer extends Module>(
  name: string,
  shapes: number[][],
  make: (dtype: Dtype) => Layer,
  run: (layer: NoInfer<Layer>, x: Tensor) => Tensor,
  [layer, theirs]: [string, string],
): Case {
  const ours: Case["ours"] = (dtype) => {
    const made = make(dtype);
    return { run: (x) => run(made, x), weights: made.parameters() };
  };
  return { name, shapes, ours, theirs, layer };
}

const forward = (made: { forward(x: Tensor): Tensor }, x: Tensor): Tensor => made.forward(x);

/** A step of an optimiser, on a gradient that stays. */
function update(
  name: string,
  shape: number[],
  make: (x: Tensor[]) => () => unknown,
  layer: string,
  theirs: string,
): Case {
  const ours: Case["ours"] = (dtype) => {
    const weight = ag.ones(shape, { dtype, requiresGrad: true });
    weight.grad = ag.ones(shape, { dtype });
    const step = make([weight]);
    const run = (): Tensor => {
      step();
      return ag.zeros([]);
    };
    return { run };
  };
  return { name, shapes: [], ours, theirs, layer: layer.replace("WEIGHTS", `with_gradient(${shape})`) };
}

/** Every op and layer, on matrices of about this size. `rows` is a multiple of 7, and `columns` of 4. */
export function opCases(rows: number, columns: number): Case[] {
  const matrix = [rows, columns];
  const block = [7, rows / 7, columns];
  // Python makes the same list, as `ids`.
  const ids = Array.from({ length: rows }, (_, i) => (5 * i) % 7);
  const picks = ag.tensor(ids.map((id) => [id]));
  const mask = ag.tensor(ids.map((id) => [id % 2]));
  const { neg, abs, sqrt, exp, log, log1p, sin, cos, tanh, sigmoid, relu, clone } = ag;
  const { add, sub, mul, div, pow, maximum, minimum, logaddexp, eq, ne, lt, le, gt, ge } = ag;
  const { sum, mean, logsumexp, argmax, softmax, cumsum } = ag;
  const hidden = columns / 4;
  const sizes = { inputSize: columns, hiddenSize: hidden };
  const stepOf = (optimizer: Optimizer) => (): void => optimizer.step();
  // biome-ignore format: one case a line
  return [
    ...Object.entries({ neg, abs, sqrt, exp, log, log1p, sin, cos, tanh, sigmoid, relu, clone }).map(([name, f]) => op(name, [matrix], f, `x.${name}()`)),
    ...Object.entries({ add, sub, mul, div, pow, maximum, minimum, logaddexp, eq, ne, lt, le, gt, ge }).flatMap(([name, f]) => [
      op(name, [matrix, matrix], f, `torch.${name}(x, y)`),
      ...(["add", "div"].includes(name) ? [op(`${name} by a column`, [matrix, [rows, 1]], f, `torch.${name}(x, y)`)] : []),
    ]),
    ...[0, 1].flatMap((axis) => [
      ...Object.entries({ sum, mean, logsumexp, argmax, softmax, cumsum }).map(([name, f]) => op(`${name} on axis ${axis}`, [matrix], (x) => f(x, axis), `x.${name}(${axis})`)),
      op(`max on axis ${axis}`, [matrix], (x) => ag.max(x, axis), `x.max(${axis}).values`),
      op(`min on axis ${axis}`, [matrix], (x) => ag.min(x, axis), `x.min(${axis}).values`),
      op(`logSoftmax on axis ${axis}`, [matrix], (x) => ag.logSoftmax(x, axis), `x.log_softmax(${axis})`),
      op(`slice on axis ${axis}`, [matrix], (x) => ag.slice(x, axis, 1, -1), `x.narrow(${axis}, 1, x.shape[${axis}] - 2)`),
      op(`select on axis ${axis}`, [matrix], (x) => ag.select(x, axis, 1), `x.select(${axis}, 1)`),
      op(`split on axis ${axis}`, [matrix], (x) => ag.concat(ag.split(x, Math.ceil(matrix[axis] / 3), axis), axis), `torch.cat(x.chunk(3, ${axis}), ${axis})`),
      op(`concat on axis ${axis}`, [matrix, matrix], (x, y) => ag.concat([x, y], axis), `torch.cat([x, y], ${axis})`),
      op(`stack on axis ${axis}`, [matrix, matrix], (x, y) => ag.stack([x, y], axis), `torch.stack([x, y], ${axis})`),
      op(`unstack on axis ${axis}`, [block], (x) => ag.stack(ag.unstack(x, axis)), `torch.stack(x.unbind(${axis}))`),
    ]),
    op("sum over two axes", [block], (x) => sum(x, [0, 2]), "x.sum((0, 2))"),
    op("max of all", [matrix], (x) => ag.max(x), "x.max()"),
    op("square", [matrix], (x) => pow(x, 2), "x ** 2"),
    op("gelu", [matrix], ag.gelu, "F.gelu(x)"),
    op("clamp", [matrix], (x) => ag.clamp(x, 0.8, 1.2), "x.clamp(0.8, 1.2)"),
    op("where", [matrix, matrix], (x, y) => ag.where(mask, x, y), "torch.where(ids[:, None] % 2 == 1, x, y)"),
    op("cast", [matrix], (x) => ag.cast(x, x.dtype === "float32" ? "float64" : "float32"), "x.double() if x.dtype == torch.float32 else x.float()"),
    op("dropout", [matrix], (x) => ag.dropout(x, 0.3), "F.dropout(x, 0.3)"),
    op("crossEntropy", [matrix], (x) => ag.crossEntropy(x, ids), "F.cross_entropy(x, ids)"),
    op("matmul", [matrix, [columns, hidden]], ag.matmul, "x @ y"),
    op("matmul by a vector", [matrix, [columns]], ag.matmul, "x @ y"),
    op("matmul of batches", [block, [7, columns, hidden]], ag.matmul, "x @ y"),
    op("logMatmulExp", [[rows / 7, hidden], [hidden, hidden]], ag.logMatmulExp, "(x[:, :, None] + y).logsumexp(1)"),
    op("maxPlusMatmul", [[rows / 7, hidden], [hidden, hidden]], ag.maxPlusMatmul, "(x[:, :, None] + y).max(1).values"),
    // PyTorch makes views where backtag copies, so its side is made to copy too.
    op("transpose", [matrix], (x) => ag.transpose(x), "x.T.contiguous()"),
    op("permute", [block], (x) => ag.permute(x, [2, 0, 1]), "x.permute(2, 0, 1).contiguous()"),
    op("broadcastTo", [[columns]], (x) => ag.broadcastTo(x, matrix), `x.expand(${matrix}).contiguous()`),
    op("reshape, unsqueeze and squeeze", [matrix], (x) => ag.squeeze(ag.unsqueeze(ag.reshape(x, [-1]), 0)), "x.reshape(-1).unsqueeze(0).squeeze()"),
    op("pad", [matrix], (x) => ag.pad(x, [1, 2]), "F.pad(x, [1, 2])"),
    op("lookup", [matrix], (x) => ag.lookup(x, ids), "F.embedding(ids, x)"),
    op("gather", [matrix], (x) => ag.gather(x, 1, picks), "x.gather(1, ids[:, None])"),
    op("moveRows", [matrix], (x) => ag.moveRows(x, { to: ids }, 7), `x.new_zeros(7, ${columns}).index_add(0, ids, x)`),
    op("oneHot", [[]], ({ dtype }) => ag.oneHot(ids, columns, { dtype }), `F.one_hot(ids, ${columns}).to(x.dtype)`),
    op("ones", [[]], ({ dtype }) => ag.ones(matrix, { dtype }), `torch.ones(${matrix})`),
    op("eye", [[]], ({ dtype }) => ag.eye(columns, { dtype }), `torch.eye(${columns})`),
    op("arange", [[]], ({ dtype }) => ag.arange(rows * columns, { dtype }), `torch.arange(${rows * columns}.0)`),
    layer("Linear", [matrix], (dtype: Dtype) => new ag.Linear({ inFeatures: columns, outFeatures: hidden, dtype }), forward, [`nn.Linear(${columns}, ${hidden})`, "layer(x)"]),
    layer("LayerNorm", [matrix], (dtype: Dtype) => new ag.LayerNorm({ normalizedShape: columns, dtype }), forward, [`nn.LayerNorm(${columns})`, "layer(x)"]),
    layer("Embedding", [], (dtype: Dtype) => new ag.Embedding({ numEmbeddings: 10 * rows, embeddingDim: columns, dtype }), (made) => made.forward(ids), [`nn.Embedding(${10 * rows}, ${columns}, sparse=True)`, "layer(ids)"]),
    layer("Conv1d", [block], (dtype: Dtype) => new ag.Conv1d({ inChannels: columns, outChannels: hidden, kernelSize: 3, padding: 1, dtype }), forward, [`nn.Conv1d(${columns}, ${hidden}, 3, padding=1)`, "layer(x.mT)"]),
    layer("LstmCell", [matrix], (dtype: Dtype) => new LstmCell({ ...sizes, dtype }), (made, x) => made.forward(x).hidden, [`nn.LSTMCell(${columns}, ${hidden})`, "layer(x)[0]"]),
    layer("Lstm", [block], (dtype: Dtype) => new Lstm({ ...sizes, dtype }), (made, x) => made.forward(x).output, [`nn.LSTM(${columns}, ${hidden}, batch_first=True)`, "layer(x)[0]"]),
    layer("BiLstm", [block], (dtype: Dtype) => new BiLstm({ ...sizes, dtype }), (made, x) => made.forward(x).output, [`nn.LSTM(${columns}, ${hidden}, batch_first=True, bidirectional=True)`, "layer(x)[0]"]),
    update("Sgd", matrix, (x) => stepOf(new ag.Sgd(x, { lr: 1e-6, momentum: 0.9 })), "torch.optim.SGD(WEIGHTS, 1e-6, 0.9)", "layer.step()"),
    update("Adam", matrix, (x) => stepOf(new ag.Adam(x)), "torch.optim.Adam(WEIGHTS)", "layer.step()"),
    update("AdamW", matrix, (x) => stepOf(new ag.AdamW(x)), "torch.optim.AdamW(WEIGHTS)", "layer.step()"),
    update("clipGradNorm", matrix, (x) => () => ag.clipGradNorm(x, 1), "WEIGHTS", "nn.utils.clip_grad_norm_(layer, 1)"),
  ];
}

/** A transformer's block as a user would write it, with the layer norms last. */
class Block extends ag.Module {
  private readonly linears: Linear[];
  private readonly norms: LayerNorm[];

  constructor(
    width: number,
    private readonly heads: number,
    inner: number,
  ) {
    super();
    const sizes = [...new Array(4).fill([width, width]), [width, inner], [inner, width]];
    this.linears = sizes.map(([inFeatures, outFeatures], i) =>
      this.register(`linear${i}`, new ag.Linear({ inFeatures, outFeatures })),
    );
    this.norms = [0, 1].map((i) => this.register(`norm${i}`, new ag.LayerNorm({ normalizedShape: width })));
  }

  forward(x: Tensor): Tensor {
    const [batch, time, width] = x.shape;
    const [out, up, down] = this.linears.slice(3);
    const [query, key, value] = this.linears
      .slice(0, 3)
      .map((linear) => ag.transpose(ag.reshape(linear.forward(x), [batch, time, this.heads, -1]), 1, 2));
    const weights = ag.softmax(ag.div(ag.matmul(query, ag.transpose(key)), Math.sqrt(width / this.heads)));
    const attended = ag.reshape(ag.transpose(ag.matmul(weights, value), 1, 2), x.shape);
    const middle = this.norms[0].forward(ag.add(x, out.forward(attended)));
    return this.norms[1].forward(ag.add(middle, down.forward(ag.gelu(up.forward(middle)))));
  }
}

/** The batch, the length, the width, the heads and the inner width of two transformer blocks. */
export const BLOCKS: number[][] = [
  [16, 16, 64, 4, 128],
  [16, 32, 384, 12, 1536],
];

/** The pieces of everyday networks, at everyday sizes. They are timed in float32. */
export function networkCases(): Case[] {
  const [states, scores] = [
    [512, 384],
    [16, 12, 32, 32],
  ];
  const tinySteps: Run = (x, y) => Array.from({ length: 100 }).reduce<Tensor>((h) => ag.tanh(ag.matmul(h, y)), x);
  // biome-ignore format: one case a line
  return [
    op("`add` with broadcasting", [states, [384]], ag.add, "x + y"),
    op("`mul`", [states, states], ag.mul, "x * y"),
    op("`tanh`", [states], ag.tanh, "x.tanh()"),
    op("`gelu`", [states], ag.gelu, "F.gelu(x)"),
    op("`softmax`", [scores], (x) => ag.softmax(x), "x.softmax(-1)"),
    layer("`LayerNorm`", [states], () => new ag.LayerNorm({ normalizedShape: 384 }), forward, ["nn.LayerNorm(384)", "layer(x)"]),
    op("`matmul`", [states, [384, 384]], ag.matmul, "x @ y"),
    op("batched `matmul`", [scores, scores], (x, y) => ag.matmul(x, ag.transpose(y)), "x @ y.mT"),
    layer("`Conv1d`", [[16, 32, 64]], () => new ag.Conv1d({ inChannels: 64, outChannels: 64, kernelSize: 3, padding: 1 }), forward, ["nn.Conv1d(64, 64, 3, padding=1)", "layer(x.view(16, 64, 32))"]),
    op("100 tiny steps", [[4, 8], [8, 8]], tinySteps, "reduce(lambda h, _: (h @ y).tanh(), range(100), x)"),
    ...BLOCKS.map(([batch, time, width, heads, inner]) =>
      layer(`transformer block, width ${width}`, [[batch, time, width]], () => new Block(width, heads, inner), forward, [`nn.TransformerEncoderLayer(${width}, ${heads}, ${inner}, 0.0, "gelu", batch_first=True)`, "layer(x)"]),
    ),
  ];
}
