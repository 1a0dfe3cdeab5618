// Pretrained vectors are most of a model, so its file holds each of their numbers in a few bits, with a scale for each row.
// They are rounded before training, so that storing them loses nothing. docs/model-format.md has the layout.
import { Tensor } from "@backtag/autograd";
import { type Contents, sameShape } from "@backtag/autograd/internal";

export const VECTOR_BITS = 5;
export const VECTORS = "network.vectors.weight";
const SCALES = "network.vectors.scales";
const CODES = "network.vectors.codes";

/** A number is a whole multiple of its row's scale, up to this many either way. Its code is the multiple plus this. */
const MAX_MULTIPLE = 2 ** (VECTOR_BITS - 1) - 1;

type Tables = Omit<Contents, "metadata">;

/** Moves each number of `[rows, size]` to the nearest that `bits` can store. A second rounding changes nothing. */
export function roundRows({ data, shape: [, size] }: Tensor, bits: number = VECTOR_BITS): void {
  for (let start = 0; start < data.length; start += size) {
    const exact = maxAbs(data, start, size) / (2 ** (bits - 1) - 1);
    // With only 13 binary digits in the scale, its multiples are exact in float32. A row of next to nothing becomes 0.
    const unit = 2 ** (Math.floor(Math.log2(exact)) - 12);
    const scale = exact < 1e-30 ? 0 : Math.floor(exact / unit) * unit;
    // Adding 0 turns -0, which has no code, into 0.
    for (let i = start; i < start + size; i++) data[i] = scale && Math.round(data[i] / scale) * scale + 0;
  }
}

/**
 * Replaces the vectors by codes and scales. Returns null if there are no vectors, or if the codes would lose precision.
 */
export function packVectors(given: Tables["tensors"]): Tables | null {
  const table = given.get(VECTORS);
  if (!table) return null;
  const { data } = table;
  const [rows, size] = table.shape;
  const width = bytesInRow(size);
  const scales = new Float32Array(rows);
  const codes = new Uint8Array(rows * width);
  for (let row = 0; row < rows; row++) {
    scales[row] = maxAbs(data, row * size, size) / MAX_MULTIPLE;
    for (let i = 0, bit = 0; i < size; i++, bit += VECTOR_BITS) {
      const multiple = data[row * size + i] && data[row * size + i] / scales[row];
      if (multiple % 1 !== 0) return null;
      const at = row * width + (bit >> 3);
      const shifted = (multiple + MAX_MULTIPLE) << (bit & 7);
      codes[at] |= shifted;
      codes[at + 1] = shifted >> 8;
    }
  }
  const tensors = new Map(given).set(SCALES, new Tensor(scales, [rows]));
  tensors.delete(VECTORS);
  return { tensors, byteTables: new Map([[CODES, { shape: [rows, width], data: codes }]]) };
}

/** Replaces the codes and scales among the tensors by the vectors that they stand for. */
export function unpackVectors({ tensors, byteTables }: Required<Tables>, size: number): void {
  const [codes, scales] = [byteTables.get(CODES), tensors.get(SCALES)?.data];
  const width = bytesInRow(size);
  if (!codes || byteTables.size > 1 || !scales?.every(isScale) || !sameShape(codes.shape, [scales.length, width])) {
    throw new Error("its vectors are damaged");
  }
  const bytes = codes.data;
  const data = new Float32Array(scales.length * size);
  for (let row = 0; row < scales.length; row++) {
    for (let i = 0, bit = 0; i < size; i++, bit += VECTOR_BITS) {
      const at = row * width + (bit >> 3);
      const code = ((bytes[at] | (bytes[at + 1] << 8)) >> (bit & 7)) & (2 * MAX_MULTIPLE + 1);
      data[row * size + i] = (code - MAX_MULTIPLE) * scales[row];
    }
  }
  tensors.set(VECTORS, new Tensor(data, [scales.length, size])).delete(SCALES);
}

/** Whether every code gives a finite number when it is multiplied by this scale. */
function isScale(scale: number): boolean {
  return Math.abs(scale) < 1e37;
}

function bytesInRow(size: number): number {
  return Math.ceil((size * VECTOR_BITS) / 8);
}

/** The largest absolute value among `count` numbers from `start` on. */
export function maxAbs(data: ArrayLike<number>, start: number, count: number): number {
  let most = 0;
  for (let i = start; i < start + count; i++) most = Math.max(most, Math.abs(data[i]));
  return most;
}
