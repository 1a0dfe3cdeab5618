/** Cuts a list into consecutive chunks. A chunk ends as soon as its items' sizes add up to `size`. */
export function* chunksOf<Item>(
  items: readonly Item[],
  size: number,
  sizeOf: (item: Item) => number,
): Generator<Item[]> {
  for (let first = 0, end = 0; first < items.length; first = end) {
    for (let total = 0; total < size && end < items.length; ) total += sizeOf(items[end++]);
    yield items.slice(first, end);
  }
}
