/** For each row, 1 + its place in the list that is being made, or 0. A Map would take several times as long. */
let placeOf = new Int32Array(0);

/** Each row once, in order of first use, and the place that every entry of `rows` has in that list. */
export function distinctRows(rows: Int32Array, rowCount: number): { distinct: Int32Array; places: Int32Array } {
  if (placeOf.length < rowCount) placeOf = new Int32Array(rowCount);
  const distinct: number[] = [];
  const places = new Int32Array(rows.length);
  for (let i = 0; i < rows.length; i++) {
    if (placeOf[rows[i]] === 0) placeOf[rows[i]] = distinct.push(rows[i]); // `push` gives the new length
    places[i] = placeOf[rows[i]] - 1;
  }
  for (const row of distinct) placeOf[row] = 0;
  return { distinct: new Int32Array(distinct), places };
}
