import type { Vectors } from "@backtag/corpus";

/** A vector may be this many times as long as the usual one, which is the median of the first `SAMPLE` vectors. */
const MOST_TIMES = 10;
const SAMPLE = 10_000;

/** Shortens vectors that are far too long. All are scaled by one factor later, which a stray 99999 would otherwise set. */
export function withoutOutliers(vectors: Vectors): Vectors {
  const { words, size, values } = vectors;
  const lengths = Float64Array.from(words, (_, row) =>
    Math.sqrt(values.subarray(row * size, (row + 1) * size).reduce((sum, x) => sum + x * x, 0)),
  );
  const sample = lengths.slice(0, SAMPLE).filter(Boolean).sort();
  const usual = sample[sample.length >> 1];
  if (!lengths.some((length) => length > MOST_TIMES * usual)) return vectors;
  const shortened = values.slice();
  lengths.forEach((length, row) => {
    if (length <= MOST_TIMES * usual) return;
    for (let i = row * size; i < (row + 1) * size; i++) shortened[i] = (values[i] * usual) / length;
  });
  return { ...vectors, values: shortened };
}
