// From tokens to pieces, through the transformer, and back to a vector for each token.
import { add, concat, moveRows, type Tensor } from "@backtag/autograd";
import { checkOptions } from "@backtag/autograd/internal";
import type { Transformer } from "./model.js";
import type { PieceTokenizer } from "./pieces.js";

/** About how many pieces go through the transformer at once. More would need more memory, and be no quicker. */
const BATCH_PIECES = 2048;

/** Which states make a token's vector. */
export interface TokenVectorOptions {
  /** The states to average: 0 is the embeddings, and 1 the lowest block's output. Default: the last alone. */
  layers?: readonly number[];
  /** Whether a space stood before token `t`, which matters to RoBERTa. Default: always, as in Transformers. */
  isAfterSpace?(tokens: readonly string[], t: number): boolean;
}

/** Gives `[tokens, width]`, with the sentences end to end: the mean of each token's pieces, or 0 if it has none. */
export function tokenVectors(
  transformer: Transformer,
  tokenizer: PieceTokenizer,
  sentences: readonly (readonly string[])[],
  options: TokenVectorOptions = {},
): Tensor {
  const { maxPieces, layers: top } = transformer.config;
  const { layers = [top], isAfterSpace } = checkOptions("tokenVectors", options, ["layers", "isAfterSpace"]);
  if (!Array.isArray(layers) || !layers.length || !layers.every((i) => Number.isInteger(i) && i >= 0 && i <= top)) {
    throw new Error(`tokenVectors: layers must be a list of numbers from 0 to ${top}, not ${JSON.stringify(layers)}`);
  }
  if (!Array.isArray(sentences) || !sentences.every(isSentence)) {
    throw new Error('tokenVectors takes a list of sentences, each a list of tokens, as in [["Ada", "wrote"]]');
  }

  const sequences: number[][] = [];
  const moves = { from: [] as number[], to: [] as number[], weights: [] as number[] }; // from pieces to tokens
  let [rowCount, tokenCount] = [0, 0];
  for (const tokens of sentences as string[][]) {
    const pieces = tokens.flatMap((token, i) =>
      tokenizer
        .piecesOf(token, isAfterSpace?.(tokens, i))
        .map((id, _, { length }) => ({ id, token: tokenCount + i, weight: 1 / length })),
    );
    for (const { start, end, keepFrom, keepTo } of windowsOver(pieces.length, maxPieces - 2)) {
      sequences.push([tokenizer.start, ...pieces.slice(start, end).map(({ id }) => id), tokenizer.end]);
      for (let i = keepFrom; i < keepTo; i++) {
        moves.from.push(rowCount + 1 + i - start);
        moves.to.push(pieces[i].token);
        moves.weights.push(pieces[i].weight / layers.length);
      }
      rowCount += end - start + 2;
    }
    tokenCount += tokens.length;
  }

  const sums = inBatches(sequences).map((batch) => {
    const states = transformer.forward(batch);
    return layers.map((layer) => states[layer]).reduce((sum, state) => add(sum, state)); // [pieces, width]
  });
  return moveRows(concat(sums), moves, tokenCount);
}

function isSentence(tokens: unknown): boolean {
  return Array.isArray(tokens) && tokens.every((token) => typeof token === "string");
}

/** The pieces from `start` up to `end` are read together. The states of those from `keepFrom` up to `keepTo` are used. */
interface Window {
  start: number;
  end: number;
  keepFrom: number;
  keepTo: number;
}

/** Windows of `size` pieces that overlap by half. Each piece is kept from the window whose middle is nearest to it. */
function* windowsOver(length: number, size: number): Generator<Window> {
  for (let start = 0, keepFrom = 0; keepFrom < length; ) {
    const end = Math.min(start + size, length);
    const nextStart = Math.min(start + Math.ceil(size / 2), length - size);
    const keepTo = end === length ? length : Math.ceil((nextStart + end) / 2);
    yield { start, end, keepFrom, keepTo };
    [start, keepFrom] = [nextStart, keepTo];
  }
}

/** Divides the sequences, in order, into one batch or more. */
function inBatches(sequences: number[][]): number[][][] {
  const batches: number[][][] = [[]];
  let pieces = 0;
  for (const sequence of sequences) {
    if (pieces >= BATCH_PIECES) {
      batches.push([]);
      pieces = 0;
    }
    batches[batches.length - 1].push(sequence);
    pieces += sequence.length;
  }
  return batches;
}
