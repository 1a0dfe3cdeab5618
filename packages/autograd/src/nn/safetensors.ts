// The safetensors container: the header's size as 8 bytes, the header as JSON, then the tensors' little-endian bytes.
import type { FloatArray } from "../data.js";
import { Tensor } from "../tensor.js";

/** A `Uint8Array` on an ordinary `ArrayBuffer`, spelt so that every version of TypeScript reads it. */
export type Bytes = ReturnType<typeof Uint8Array.of>;

export interface Contents {
  metadata: Record<string, string>;
  tensors: Map<string, Tensor>;
  /** The entries of type U8, which no `Tensor` can hold. Those that were read are views of the file's bytes. */
  byteTables?: Map<string, { shape: readonly number[]; data: Uint8Array }>;
}

const SIZE_BYTES = 8;
const MOST_HEADER_BYTES = 100_000_000;

/** Half precision is widened to float32. A bfloat16 is the upper half of one. */
const TYPES = new Map<unknown, { bytes: number; read?(buffer: ArrayBuffer): FloatArray }>([
  ["U8", { bytes: 1 }],
  ["F64", { bytes: 8, read: (buffer) => new Float64Array(buffer) }],
  ["F32", { bytes: 4, read: (buffer) => new Float32Array(buffer) }],
  ["F16", { bytes: 2, read: (buffer) => new Float32Array(new Uint16Array(buffer)).map(fromHalf) }],
  [
    "BF16",
    {
      bytes: 2,
      read: (buffer) => new Float32Array(new Uint32Array(new Uint16Array(buffer)).map((bits) => bits << 16).buffer),
    },
  ],
]);

/** A sign, five bits of exponent and ten of fraction. */
function fromHalf(bits: number): number {
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, (bits & 1023) / 1024];
  if (exponent === 31) return fraction ? Number.NaN : sign * Infinity;
  return sign * (exponent ? 1 + fraction : 2 * fraction) * 2 ** (exponent - 15);
}

export function writeSafetensors(contents: Contents): Bytes {
  const parts = safetensorsParts(contents);
  const bytes = new Uint8Array(parts.reduce((size, { length }) => size + length, 0));
  let at = 0;
  for (const part of parts) {
    bytes.set(part, at);
    at += part.length;
  }
  return bytes;
}

/** The file in parts: its header, and then a view of each tensor where it lies. */
export function safetensorsParts({ metadata, tensors, byteTables }: Contents): Uint8Array[] {
  // Bytes come last, so that the wider numbers stay aligned.
  const entries = [...tensors, ...(byteTables ?? [])];
  const header: Record<string, unknown> = { __metadata__: metadata };
  let end = 0;
  for (const [name, { shape, data }] of entries) {
    const dtype = data instanceof Uint8Array ? "U8" : `F${8 * data.BYTES_PER_ELEMENT}`;
    header[name] = { dtype, shape, data_offsets: [end, end + data.byteLength] };
    end += data.byteLength;
  }
  const json = new TextEncoder().encode(JSON.stringify(header));
  if (json.length > MOST_HEADER_BYTES) throw new Error("the header passes 100 MB, which readers of safetensors refuse");
  // Spaces after the header align the tensors.
  const head = new Uint8Array(SIZE_BYTES + Math.ceil(json.length / 8) * 8).fill(" ".charCodeAt(0));
  new DataView(head.buffer).setBigUint64(0, BigInt(head.length - SIZE_BYTES), true);
  head.set(json, SIZE_BYTES);
  return [head, ...entries.map(([, { data }]) => new Uint8Array(data.buffer, data.byteOffset, data.byteLength))];
}

/** The upper half of the header's size is 0, which no text has, and JSON follows. */
export function isSafetensors(bytes: Uint8Array): boolean {
  return bytes[SIZE_BYTES] === "{".charCodeAt(0) && !bytes.subarray(4, SIZE_BYTES).some(Boolean);
}

/** Throws an error that says what is wrong with the bytes, if anything is. */
export function readSafetensors(bytes: Uint8Array): Required<Contents> {
  if (bytes.length === 0) throw new Error("it is empty");
  if (!isSafetensors(bytes)) throw new Error("it is not in the safetensors format");
  const start = SIZE_BYTES + new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  if (start > bytes.length) throw new Error("it is cut short, within its header");
  const { __metadata__: metadata, ...entries } = parseHeader(bytes.subarray(SIZE_BYTES, start));

  const tensors = new Map<string, Tensor>();
  const byteTables: Contents["byteTables"] = new Map();
  let used = start;
  const stretches: number[][] = [];
  for (const [name, entry] of Object.entries(entries)) {
    const { dtype, shape, data_offsets: offsets } = (entry ?? {}) as Record<string, unknown>;
    const type = TYPES.get(dtype);
    if (!type)
      throw new Error(`the tensor "${name}" is of type ${JSON.stringify(dtype)}, and not of floating-point numbers`);
    const size = areCounts(shape) ? shape.reduce((a, b) => a * b, type.bytes) : Number.NaN;
    if (!areCounts(offsets) || offsets[1] - offsets[0] !== size) throw new Error(`the entry of "${name}" is damaged`);
    used += size;
    if (size > 0) stretches.push(offsets);
    if (Math.max(used, start + offsets[1]) > bytes.length) throw new Error(`it is cut short, within "${name}"`);
    const data = bytes.subarray(start + offsets[0], start + offsets[1]);
    // A copy, since the bytes may lie anywhere in a larger buffer that is not ours.
    if (type.read) tensors.set(name, new Tensor(type.read(new Uint8Array(data).buffer), shape as number[]));
    else byteTables.set(name, { shape: shape as number[], data });
  }
  if (used < bytes.length) throw new Error(`it has ${bytes.length - used} stray bytes`);
  stretches.sort((a, b) => a[0] - b[0]);
  if (stretches.some(([from], i) => from < stretches[i - 1]?.[1])) throw new Error("its tensors overlap");
  return { metadata: (metadata ?? {}) as Contents["metadata"], tensors, byteTables };
}

/** A tensor that is still in its file. */
export interface StoredTensor {
  name: string;
  dtype: string;
  shape: readonly number[];
  /** Reads its numbers. Only a tensor of floating-point numbers has this. */
  read?: () => Promise<FloatArray>;
}

/** Lists the tensors of a large file, having read only its header. Throws as `readSafetensors` does. */
export async function openSafetensors(file: Blob): Promise<StoredTensor[]> {
  if (file.size === 0) throw new Error("it is empty");
  const head = await file.slice(0, SIZE_BYTES + 1).arrayBuffer();
  if (!isSafetensors(new Uint8Array(head))) throw new Error("it is not in the safetensors format");
  const start = SIZE_BYTES + new DataView(head).getUint32(0, true);
  if (start > file.size) throw new Error("it is cut short, within its header");
  if (start > SIZE_BYTES + MOST_HEADER_BYTES) throw new Error("its header is damaged");
  const { __metadata__, ...entries } = parseHeader(new Uint8Array(await file.slice(SIZE_BYTES, start).arrayBuffer()));

  return Object.entries(entries).map(([name, entry]) => {
    const { dtype, shape, data_offsets: offsets } = (entry ?? {}) as Record<string, unknown>;
    const { bytes, read } = TYPES.get(dtype) ?? {};
    const isWhole = areCounts(shape) && areCounts(offsets);
    if (!isWhole || (bytes && offsets[1] - offsets[0] !== shape.reduce((a, b) => a * b, bytes))) {
      throw new Error(`the entry of "${name}" is damaged`);
    }
    if (start + offsets[1] > file.size) throw new Error(`it is cut short, within "${name}"`);
    const part = (): Blob => file.slice(start + offsets[0], start + offsets[1]);
    return { name, dtype: String(dtype), shape, read: read && (async () => read(await bytesOf(part()))) };
  });
}

/** Reads a megabyte at a time, because Node's `arrayBuffer` holds two copies of all that it reads. */
async function bytesOf(blob: Blob): Promise<ArrayBuffer> {
  const bytes = new Uint8Array(blob.size);
  for (let at = 0; at < blob.size; at += 2 ** 20) {
    bytes.set(new Uint8Array(await blob.slice(at, at + 2 ** 20).arrayBuffer()), at);
  }
  return bytes.buffer;
}

function parseHeader(bytes: Uint8Array): Record<string, unknown> {
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch {
    throw new Error("its header is damaged");
  }
}

function areCounts(value: unknown): value is number[] {
  return Array.isArray(value) && value.every((count) => Number.isSafeInteger(count) && count >= 0);
}
