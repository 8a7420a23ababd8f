/** A row that the person removed, with the keys of the rows that stood above it. */
export type Removal<Item> = { item: Item; above: string[] };

export type Row<Item> = { key: string; item: Item; removed: boolean };

/** Lists the items, with each removed one still in its place. One that is listed again counts as not removed. */
export function withRemoved<Item>(items: Item[], removals: Removal<Item>[], keyOf: (item: Item) => string): Row<Item>[] {
  const rows = items.map((item) => ({ key: keyOf(item), item, removed: false }));
  for (const { item, above } of removals.toReversed()) {
    const key = keyOf(item);
    if (rows.some((row) => row.key === key)) continue;
    const keys = new Set(above);
    rows.splice(rows.findLastIndex((row) => keys.has(row.key)) + 1, 0, { key, item, removed: true });
  }
  return rows;
}
