// What `backtag gradcheck` checks: each op, layer and loss, and each kind of tagger, on a few random numbers.
import * as ag from "@backtag/autograd";
import { Crf, Memm } from "@backtag/crf";
import { BiLstm, Lstm, LstmCell } from "@backtag/lstm";
import { type ModelKind, type Sentence, train } from "@backtag/toolkit";
import { MODEL_KINDS } from "@backtag/toolkit/settings";
import { Attention, Block } from "@backtag/transformer";

type Tensor = ag.Tensor;

/** A function, and the tensors to differentiate it by. */
export interface Check {
  name: string;
  f: (...inputs: Tensor[]) => Tensor;
  inputs: Tensor[];
}

const random = new ag.Random("checks");

/** A check with random inputs of these shapes. The parameters of `module` are made random, and are checked too. */
function check(name: string, shapes: number[][], f: Check["f"], module?: ag.Module): Check {
  const parameters = (module?.parameters() ?? []).map((p) => p.assign(random.uniform(p.shape, 1)));
  const inputs = shapes.map((shape) => random.uniform(shape, 2));
  return { name, f: (...all) => f(...all.slice(0, shapes.length)), inputs: [...inputs, ...parameters] };
}

/** The same check on the plain backend as well, for what has a fused version. */
function andPlain(fused: Check): Check[] {
  const f: Check["f"] = (...inputs) => ag.withBackend("plain", () => fused.f(...inputs));
  return [fused, { ...fused, name: `${fused.name} (plain)`, f }];
}

function opChecks(): Check[] {
  const [matrix, row, column, block] = [[2, 3], [3], [2, 1], [2, 3, 2]];
  const named = (ops: Record<string, Check["f"]>, shapes: number[][]): Check[] =>
    Object.entries(ops).map(([name, op]) => check(name, shapes, op));
  const { add, sub, mul, neg, exp, tanh, sigmoid, relu, softmax, logSoftmax, sum, mean, max, logsumexp } = ag;
  const alongAxis = { sum, mean, max, min: ag.min, logsumexp, softmax, logSoftmax };
  return [
    ...named({ add, sub, mul, maximum: ag.maximum, minimum: ag.minimum }, [column, row]),
    check("div", [column, row], (a, b) => ag.div(a, exp(b))),
    ...named({ neg, exp, tanh, sigmoid, relu, abs: ag.abs }, [matrix]),
    check("sqrt", [matrix], (x) => ag.sqrt(add(x, 3))),
    check("pow", [column, row], (a, b) => ag.pow(add(a, 3), b)),
    check("clamp", [matrix], (x) => ag.clamp(x, -1, 1)),
    check("log", [matrix], (x) => ag.log(add(x, 3))),
    check("where", [column, row], (a, b) => ag.where(ag.tensor([1, 0, 1]), a, b)),
    ...Object.entries(alongAxis).map(([name, op]) => check(name, [block], (x) => op(x, 1))),
    check("crossEntropy", [matrix], (x) => ag.crossEntropy(x, [2, 0])),
    check("matmul", [matrix, block], ag.matmul),
    ...andPlain(check("logMatmulExp", [matrix, [3, 4]], ag.logMatmulExp)),
    ...andPlain(check("maxPlusMatmul", [matrix, [3, 4]], ag.maxPlusMatmul)),
    check("reshape", [block], (x) => ag.reshape(x, [3, -1])),
    check("unsqueeze", [matrix], (x) => ag.unsqueeze(x, 1)),
    check("transpose", [block], (x) => ag.transpose(x, 0, 1)),
    check("broadcastTo", [column], (x) => ag.broadcastTo(x, matrix)),
    check("slice", [block], (x) => ag.slice(x, 1, 1, 2)),
    check("concat", [matrix, column], (a, b) => ag.concat([a, b], 1)),
    check("stack", [matrix, matrix], (a, b) => ag.stack([a, b], 1)),
    check("unstack", [block], (x) => ag.unstack(x, 1).reduce((a, b) => mul(a, b))),
    check("gather", [matrix], (x) => ag.gather(x, 1, [[2], [0]])),
    ...named({ sin: ag.sin, cos: ag.cos, gelu: ag.gelu, clone: ag.clone }, [matrix]),
    check("log1p", [matrix], (x) => ag.log1p(add(x, 2.5))),
    check("logaddexp", [column, row], ag.logaddexp),
    check("cumsum", [block], (x) => ag.cumsum(x, 1)),
    check("permute", [block], (x) => ag.permute(x, [1, 2, 0])),
    check("squeeze", [column], (x) => ag.squeeze(x)),
    check("select", [block], (x) => ag.select(x, 1, -1)),
    check("split", [block], (x) => ag.split(x, [1, 2], 1).reduce((a, b) => mul(a, b))),
    check("pad", [matrix], (x) => ag.pad(x, [1, 2])),
    check("moveRows", [matrix], (x) => ag.moveRows(x, { from: [1, 1, 0], to: [0, 2, 2], weights: [1, 2, 3] }, 3)),
    check("lookup", [matrix], (x) => ag.lookup(x, [1, 0, 1])),
  ];
}

function layerChecks(): Check[] {
  const linear = new ag.Linear({ inFeatures: 3, outFeatures: 2 });
  const embedding = new ag.Embedding({ numEmbeddings: 3, embeddingDim: 2 });
  const conv = new ag.Conv1d({ inChannels: 2, outChannels: 2, kernelSize: 3, padding: "same" });
  const norm = new ag.LayerNorm({ normalizedShape: 3 });
  const sizes = { inputSize: 2, hiddenSize: 2 };
  const cell = new LstmCell(sizes);
  const lstms = Object.entries({ Lstm: new Lstm({ ...sizes, numLayers: 2 }), BiLstm: new BiLstm(sizes) });
  const attention = new Attention({ width: 4, heads: 2 });
  const block = new Block({ width: 4, heads: 2, innerWidth: 3, eps: 1e-5 });
  const readBatch = (lstm: Lstm, x: Tensor): Tensor =>
    ag.concat(Object.values(lstm.forward(x, [2, 3])).map((part) => ag.reshape(part, [-1])));
  return [
    check("Linear", [[2, 3]], (x) => linear.forward(x), linear),
    check("Embedding", [], () => embedding.forward([2, 0, 2]), embedding),
    check("Conv1d", [[2, 3, 2]], (x) => conv.forward(x, [2, 3]), conv),
    ...andPlain(check("LayerNorm", [[2, 3]], (x) => norm.forward(x), norm)),
    check("dropout", [[3, 4]], (x) => ag.dropout(x, 0.5, { random: new ag.Random(1) })),
    check("LstmCell", [[3, 2]], (x) => cell.forward(x, cell.forward(x)).hidden, cell),
    ...lstms.flatMap(([name, lstm]) => andPlain(check(name, [[2, 3, 2]], (x) => readBatch(lstm, x), lstm))),
    check("Attention", [[5, 4]], (x) => attention.forward(x, [2, 3]), attention),
    check("Block", [[5, 4]], (x) => block.forward(x, [2, 3]), block),
  ];
}

function lossChecks(): Check[] {
  const options = { tags: ["O", "B-PER", "I-PER"], scheme: "bio" as const };
  const [crf, memm] = [new Crf(options), new Memm(options)];
  const emissions = [2, 4, 3]; // [batch, time, tags]
  const gold = [[1, 2, 0, 1], [0]];
  const partial = [[1, null, 0, [0, 1]], [0]];
  return [
    ...andPlain(check("CRF loss", [emissions], (x) => crf.loss(x, gold), crf)),
    check("CRF loss, partial labels", [emissions], (x) => crf.loss(x, partial), crf),
    check("CRF loss, edge scores", [emissions, [2, 3, 3, 3]], (x, transitions) =>
      crf.loss(x, gold, undefined, { transitions }),
    ),
    check("CRF best score", [emissions], (x) => crf.bestScore(x, [4, 1]), crf),
    check("MEMM loss", [emissions], (x) => memm.loss(x, gold), memm),
  ];
}

const SENTENCES: Sentence[] = [
  { tokens: ["Al", "Bo", "ran"], spans: [{ type: "PER", start: 0, end: 2 }] },
  { tokens: ["Bo"], spans: [{ type: "PER", start: 0, end: 1 }] },
];

/** The training loss of a tiny tagger by every weight, from its embeddings or features to its transitions. */
async function taggerCheck(kind: ModelKind): Promise<Check> {
  const sizes = { wordSize: 2, charSize: 2, charHiddenSize: 1, shapeSize: 1, hiddenSize: 2 };
  // One epoch is the shortest way to a model with these sentences' vocabularies.
  const { model } = await train(SENTENCES, { model: kind, ...sizes, l2: 0.1, epochs: 1, dev: "none" });
  for (const { encoder } of model.members) encoder.study?.(SENTENCES);
  // A fresh stream each time, so that dropout always drops the same numbers.
  return check(`tagger: ${kind}`, [], () => model.loss(SENTENCES, { training: true, random: new ag.Random(1) }), model);
}

/** Every check, from the smallest parts to the whole. */
export async function allChecks(): Promise<Check[]> {
  const checks = [...opChecks(), ...layerChecks(), ...lossChecks()];
  for (const kind of MODEL_KINDS) checks.push(await taggerCheck(kind));
  return checks;
}
