// `backtag/autograd` as users import it: the exports of library.ts, each with the most arguments that it takes.
import "./allocator.js";
import { strict } from "./arguments.js";
import * as library from "./library.js";

export { NotFiniteError } from "./library.js";

export const add = strict(library.add, Infinity);
export const abs = strict(library.abs, 1);
export const exp = strict(library.exp, 1);
export const log = strict(library.log, 1);
export const neg = strict(library.neg, 1);
export const relu = strict(library.relu, 1);
export const sigmoid = strict(library.sigmoid, 1);
export const sqrt = strict(library.sqrt, 1);
export const tanh = strict(library.tanh, 1);
export const clone = strict(library.clone, 1);
export const log1p = strict(library.log1p, 1);
export const sin = strict(library.sin, 1);
export const cos = strict(library.cos, 1);
export const gelu = strict(library.gelu, 1);
export const sub = strict(library.sub, 2);
export const mul = strict(library.mul, 2);
export const div = strict(library.div, 2);
export const pow = strict(library.pow, 2);
export const maximum = strict(library.maximum, 2);
export const minimum = strict(library.minimum, 2);
export const eq = strict(library.eq, 2);
export const ne = strict(library.ne, 2);
export const lt = strict(library.lt, 2);
export const le = strict(library.le, 2);
export const gt = strict(library.gt, 2);
export const ge = strict(library.ge, 2);
export const logaddexp = strict(library.logaddexp, 2);
export const matmul = strict(library.matmul, 2);
export const logMatmulExp = strict(library.logMatmulExp, 2);
export const maxPlusMatmul = strict(library.maxPlusMatmul, 2);
export const softmax = strict(library.softmax, 2);
export const logSoftmax = strict(library.logSoftmax, 2);
export const cast = strict(library.cast, 2);
export const reshape = strict(library.reshape, 2);
export const unsqueeze = strict(library.unsqueeze, 2);
export const broadcastTo = strict(library.broadcastTo, 2);
export const squeeze = strict(library.squeeze, 2);
export const permute = strict(library.permute, 2);
export const cumsum = strict(library.cumsum, 2);
export const concat = strict(library.concat, 2);
export const stack = strict(library.stack, 2);
export const unstack = strict(library.unstack, 2);
export const lookup = strict(library.lookup, 2);
export const sum = strict(library.sum, 3);
export const mean = strict(library.mean, 3);
export const max = strict(library.max, 3);
export const min = strict(library.min, 3);
export const argmax = strict(library.argmax, 3);
export const logsumexp = strict(library.logsumexp, 3);
export const clamp = strict(library.clamp, 3);
export const where = strict(library.where, 3);
export const transpose = strict(library.transpose, 3);
export const gather = strict(library.gather, 3);
export const crossEntropy = strict(library.crossEntropy, 3);
export const dropout = strict(library.dropout, 3);
export const moveRows = strict(library.moveRows, 3);
export const select = strict(library.select, 3);
export const split = strict(library.split, 3);
export const pad = strict(library.pad, 3);
export const oneHot = strict(library.oneHot, 3);
export const slice = strict(library.slice, 4);

export const tensor = strict(library.tensor, 2);
export const zeros = strict(library.zeros, 2);
export const ones = strict(library.ones, 2);
export const eye = strict(library.eye, 2);
export const arange = strict(library.arange, 4);
export const full = strict(library.full, 3);
export const noGrad = strict(library.noGrad, 1);
export const enableGrad = strict(library.enableGrad, 1);
export const withArena = strict(library.withArena, 1);
export const withoutArena = strict(library.withoutArena, 1);
export const withRounding = strict(library.withRounding, 1);
export const serveKernels = strict(library.serveKernels, 1);
export const detectAnomaly = strict(library.detectAnomaly, 1);
export const toDot = strict(library.toDot, 1);
export const toMermaid = strict(library.toMermaid, 1);
export const manualSeed = strict(library.manualSeed, 1);
export const saveWeights = strict(library.saveWeights, 1);
export const backwardSteps = strict(library.backwardSteps, 2);
export const withBackend = strict(library.withBackend, 2);
export const withThreads = strict(library.withThreads, 2);
export const withRandom = strict(library.withRandom, 2);
export const clipGradNorm = strict(library.clipGradNorm, 2);
export const grad = strict(library.grad, 3);
export const gradcheck = strict(library.gradcheck, 3);
export const loadWeights = strict(library.loadWeights, 3);
export const record = strict(library.record, 5);

export const Tensor = strict(library.Tensor, 2, {
  backward: 1,
  detach: 0,
  assign: 1,
  named: 1,
  item: 0,
  toArray: 0,
  toString: 0,
});
export const Random = strict(library.Random, 1, { int: 1, shuffle: 1, uniform: 3, normal: 3 });
export const Module = strict(library.Module, 0, {
  register: 3,
  namedParameters: 0,
  parameters: 0,
  stateDict: 0,
  loadStateDict: 1,
});
export const Linear = strict(library.Linear, 1, { forward: 1 });
export const Embedding = strict(library.Embedding, 1, { forward: 1 });
export const LayerNorm = strict(library.LayerNorm, 1, { forward: 1 });
export const Conv1d = strict(library.Conv1d, 1, { forward: 2 });
export const Optimizer = strict(library.Optimizer, 2, {
  step: 0,
  zeroGrad: 0,
  stateDict: 0,
  loadStateDict: 1,
  remember: 2,
});
export const Sgd = strict(library.Sgd, 2);
export const Adam = strict(library.Adam, 2);
export const AdamW = strict(library.AdamW, 2);
