/** The index of the first item that is not below `wanted`, by binary search. A library would add 2 kB to a page. */
export function bisectLeft<Item>(sorted: readonly Item[], wanted: Item): number {
  let low = 0;
  for (let high = sorted.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < wanted) low = middle + 1;
    else high = middle;
  }
  return low;
}
