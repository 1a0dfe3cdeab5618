export type { GradOptions } from "./backward.js";
export { NotFiniteError } from "./checks.js";
export { arange, eye, full, ones, type TensorOptions, tensor, zeros } from "./create.js";
export type { Dtype, FloatArray } from "./data.js";
export { grad } from "./grad.js";
export {
  type Derivative,
  type Derivatives,
  enableGrad,
  type Gradient,
  noGrad,
  type Op,
  type SparseRows,
} from "./graph.js";
export { detectAnomaly } from "./inspect/anomaly.js";
export { toDot, toMermaid } from "./inspect/draw.js";
export { type GradcheckOptions, type GradcheckResult, gradcheck } from "./inspect/gradcheck.js";
export { type BackwardStep, backwardSteps } from "./inspect/steps.js";
export { withArena, withoutArena } from "./kernels/arena.js";
export { type Backend, withBackend, withRounding } from "./kernels/backend.js";
export { type KernelWorker, serveKernels, withThreads } from "./kernels/threads.js";
export { Adam, type AdamOptions, AdamW, type AdamWOptions } from "./nn/adam.js";
export { clipGradNorm } from "./nn/clip.js";
export { Conv1d, type Conv1dOptions } from "./nn/conv.js";
export { type DropoutOptions, dropout } from "./nn/dropout.js";
export { LayerNorm, type LayerNormOptions } from "./nn/layer-norm.js";
export { Embedding, type EmbeddingOptions, Linear, type LinearOptions } from "./nn/layers.js";
export { type LayerOptions, Module, type RegisterOptions } from "./nn/module.js";
export { Optimizer } from "./nn/optimizer.js";
export type { Bytes } from "./nn/safetensors.js";
export { Sgd, type SgdOptions } from "./nn/sgd.js";
export { type LoadWeightsOptions, loadWeights, saveWeights } from "./nn/weights.js";
export { abs, clamp, eq, ge, gt, le, lt, maximum, minimum, ne } from "./ops/compare.js";
export {
  add,
  cast,
  div,
  exp,
  log,
  mul,
  neg,
  type Operand,
  relu,
  sigmoid,
  sub,
  tanh,
  where,
} from "./ops/elementwise.js";
export { clone, cos, gelu, log1p, logaddexp, sin } from "./ops/functions.js";
export { concat, slice, stack, unstack } from "./ops/join.js";
export type { Axes, ReduceOptions } from "./ops/lines.js";
export { type CrossEntropyOptions, crossEntropy, type Reduction } from "./ops/loss.js";
export { matmul } from "./ops/matmul.js";
export { pad, select, split } from "./ops/parts.js";
export { pow, sqrt } from "./ops/power.js";
export { argmax, cumsum, logSoftmax, logsumexp, max, mean, min, softmax, sum } from "./ops/reduce.js";
export { broadcastTo, permute, reshape, squeeze, transpose, unsqueeze } from "./ops/reshape.js";
export { gather, lookup, type Moves, moveRows, oneHot } from "./ops/rows.js";
export { logMatmulExp, maxPlusMatmul } from "./ops/semiring.js";
export { type RecordOptions, record } from "./own-op.js";
export { manualSeed, Random, withRandom } from "./random.js";
export type { Shape } from "./shape.js";
export { type NestedArray, Tensor } from "./tensor.js";
