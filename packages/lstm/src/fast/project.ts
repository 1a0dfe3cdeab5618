// The input's share of the gates needs no state: one product does it, once a row however often that row is read.
import type { Tensor } from "@backtag/autograd";
import type { Scratch } from "@backtag/autograd/fast";
import type { Layer } from "../layer.js";

/** A row's share for each direction, once it has been worked out. */
export type Shares = Tensor[];

/**
 * Whoever will bring some rows of a table again, to the same weights, can give a list for each here. An empty one is
 * filled, direction by direction. A full one is read in the place of its row.
 */
export const keptShares = new WeakMap<Tensor, (Shares | undefined)[]>();

/** For each row of the table, where in scratch memory its share lies. */
export function project(scratch: Scratch, { table, directions }: Layer, direction: number): number[] {
  const [inputWeight, , bias] = directions[direction];
  const kept = keptShares.get(table) ?? [];
  const places: number[] = [];
  const fresh: number[] = [];
  const inputs = scratch.put(table);
  for (let row = 0; row < inputs.rows; row++) {
    const share = kept[row]?.[direction];
    places.push(share ? scratch.put(share).at : 0);
    if (share) continue;
    // The rows that are left move up, to lie side by side.
    if (fresh.length < row) scratch.copyRow(inputs, row, inputs, fresh.length);
    fresh.push(row);
  }
  if (fresh.length === 0) return places;

  const shares = scratch.multiply(inputs.slice(0, fresh.length), scratch.packTransposed(inputWeight));
  const biasAt = scratch.put(bias).at;
  fresh.forEach((row, i) => {
    places[row] = shares.row(i);
    scratch.kernels.addTo(places[row], biasAt, bias.size);
    kept[row]?.push(scratch.keep(shares.slice(i, 1)));
  });
  return places;
}
