// A transformer's matrices are kept in 8 bits a number, with one scale for each row. They are rounded as they are read,
// so a tagger is trained on the very weights that its file holds.
import type { FloatArray, Tensor } from "@backtag/autograd";
import { maxAbs } from "../model/compact.js";

/** A number is a whole multiple of its row's scale, up to this many either way. Its code is the multiple plus this. */
const MAX_MULTIPLE = 127;

export interface CodedMatrix {
  codes: Uint8Array;
  scales: FloatArray;
}

/** Rounds a matrix to a byte for each number and a scale for each row. */
export function codeMatrix({ data, shape: [rows, width] }: Tensor): CodedMatrix {
  const [codes, scales] = [new Uint8Array(data.length), new Float32Array(rows)];
  for (let row = 0, first = 0; row < rows; row++, first += width) {
    const largest = maxAbs(data, first, width);
    scales[row] = largest / MAX_MULTIPLE;
    const factor = largest < 1e-30 ? 0 : MAX_MULTIPLE / largest;
    // Storing a byte drops the fraction, so adding a half rounds.
    for (let i = first; i < first + width; i++) codes[i] = data[i] * factor + (MAX_MULTIPLE + 0.5);
  }
  return { codes, scales };
}

/** Writes the numbers of these rows, one row after another. */
export function decodeRows({ codes, scales }: CodedMatrix, rows: Iterable<number>, numbers: FloatArray): void {
  const width = codes.length / scales.length;
  let next = 0;
  for (const row of rows) {
    const scale = scales[row];
    for (let i = row * width, end = i + width; i < end; i++) numbers[next++] = (codes[i] - MAX_MULTIPLE) * scale;
  }
}
