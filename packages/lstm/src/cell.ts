import {
  add,
  type LayerOptions,
  Module,
  mul,
  reshape,
  sigmoid,
  type Tensor,
  tanh,
  unstack,
  zeros,
} from "@backtag/autograd";
import {
  checkCount,
  checkNumber,
  checkSizes,
  checkTensor,
  defaultRandom,
  linear,
  sameShape,
  showShape,
} from "@backtag/autograd/internal";

/** What an LSTM carries from one step to the next. Both are `[batch, hiddenSize]`. */
export interface LstmState {
  /** The step's output, which the next layer reads. */
  hidden: Tensor;
  /** The memory, which only the next step reads. */
  cell: Tensor;
}

/** The sizes of an `LstmCell`. */
export interface LstmCellOptions extends LayerOptions {
  inputSize: number;
  hiddenSize: number;
  /** Starts the forget gate's total bias at this, instead of near 0. With 1, a new cell tends to remember. */
  forgetBias?: number;
}

/**
 * One step of an LSTM. `fromInput` is what the token adds to the gates, `[batch, 4 · hiddenSize]`. Like the rows of the
 * weights, it has a block for each gate: input, forget, candidate, output.
 */
export function step(fromInput: Tensor, { hidden, cell }: LstmState, recurrent: Tensor): LstmState {
  const sums = add(fromInput, linear(hidden, recurrent)).named("gates"); // [batch, 4 · hiddenSize]
  const [i, f, g, o] = unstack(reshape(sums, [sums.shape[0], 4, recurrent.shape[1]]), 1);
  const kept = mul(sigmoid(f), cell); // the forget gate keeps some of the old memory
  const written = mul(sigmoid(i), tanh(g)); // the input gate lets in some of the candidate
  const nextCell = add(kept, written);
  return { hidden: mul(sigmoid(o), tanh(nextCell)), cell: nextCell }; // the output gate shows some of the result
}

/** The state before the first token. */
export function zeroState(batch: number, recurrent: Tensor): LstmState {
  const zero = zeros([batch, recurrent.shape[1]], { dtype: recurrent.dtype });
  return { hidden: zero, cell: zero };
}

/** The weights of one LSTM step, under PyTorch's names. Use it to write a loop of your own. */
export class LstmCell extends Module {
  /** The width of the hidden state and of the cell state. */
  readonly hiddenSize: number;
  private readonly inputWeight: Tensor;
  /** @internal `[4 · hiddenSize, hiddenSize]` */
  readonly recurrentWeight: Tensor;
  // One bias would do. PyTorch has two, and having the same lets weights move between the two libraries.
  private readonly inputBias: Tensor;
  private readonly recurrentBias: Tensor;

  constructor(options: LstmCellOptions) {
    super();
    checkSizes("LstmCell", options, ["inputSize", "hiddenSize"], ["forgetBias", "dtype", "random"]);
    const { inputSize, hiddenSize, forgetBias, dtype, random = defaultRandom() } = options;
    checkCount("LSTM: inputSize", inputSize);
    checkCount("LSTM: hiddenSize", hiddenSize);
    const parameter = (name: string, shape: number[]): Tensor =>
      this.register(name, random.uniform(shape, 1 / Math.sqrt(hiddenSize), { dtype, requiresGrad: true }));
    this.hiddenSize = hiddenSize;
    this.inputWeight = parameter("weight_ih", [4 * hiddenSize, inputSize]);
    this.recurrentWeight = parameter("weight_hh", [4 * hiddenSize, hiddenSize]);
    this.inputBias = parameter("bias_ih", [4 * hiddenSize]);
    this.recurrentBias = parameter("bias_hh", [4 * hiddenSize]);
    if (forgetBias !== undefined) {
      checkNumber("LSTM: forgetBias", forgetBias);
      this.inputBias.data.fill(forgetBias, hiddenSize, 2 * hiddenSize);
      this.recurrentBias.data.fill(0, hiddenSize, 2 * hiddenSize);
    }
  }

  /** @internal Computes what each row of `x` adds to the gates. No state is needed, so one product serves all steps. */
  project(x: Tensor): Tensor {
    return linear(x, this.inputWeight, add(this.inputBias, this.recurrentBias));
  }

  /** `[batch, inputSize]` and a state, by default all zeros, give the next state. */
  forward(x: Tensor, state?: LstmState): LstmState {
    const inputSize = this.inputWeight.shape[1];
    if (checkTensor("LSTM", x).shape.length !== 2 || x.shape[1] !== inputSize) {
      throw new Error(`LSTM: a cell's input must be [batch, ${inputSize}], not ${showShape(x.shape)}`);
    }
    const shape = [x.shape[0], this.hiddenSize];
    // One row may stand for the whole batch, as a learned starting state does.
    const fits = (part?: Tensor): boolean =>
      [shape, [1, this.hiddenSize], [this.hiddenSize]].some((allowed) => sameShape(allowed, part?.shape ?? []));
    if (state != null && !(fits(state.hidden) && fits(state.cell))) {
      throw new Error(`LSTM: a cell's state must be { hidden, cell }, two tensors of ${showShape(shape)}`);
    }
    return step(this.project(x), state ?? zeroState(x.shape[0], this.recurrentWeight), this.recurrentWeight);
  }
}
