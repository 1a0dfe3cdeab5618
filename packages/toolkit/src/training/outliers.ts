import type { Vectors } from "@backtag/corpus";

/** A vector may be this many times as long as the median of the first `SAMPLE` vectors. */
const MAX_RATIO = 10;
const SAMPLE = 10_000;

/**
 * Shortens vectors that are far too long. All vectors are later scaled by one factor, which an outlier would distort.
 */
export function withoutOutliers(vectors: Vectors): Vectors {
  const { words, size, values } = vectors;
  const lengths = Float64Array.from(words, (_, row) =>
    Math.sqrt(values.subarray(row * size, (row + 1) * size).reduce((sum, x) => sum + x * x, 0)),
  );
  const sample = lengths.slice(0, SAMPLE).filter(Boolean).sort();
  const median = sample[sample.length >> 1];
  if (!lengths.some((length) => length > MAX_RATIO * median)) return vectors;
  const shortened = values.slice();
  lengths.forEach((length, row) => {
    if (length <= MAX_RATIO * median) return;
    for (let i = row * size; i < (row + 1) * size; i++) shortened[i] = (values[i] * median) / length;
  });
  return { ...vectors, values: shortened };
}
