import { expect, test } from "vitest";

import { withRemoved } from "./removed";

const shown = (items, removals) =>
  withRemoved([...items], removals, String)
    .map(({ item, removed }) => (removed ? item.toUpperCase() : item))
    .join("");

const orders = (items) => (items.length === 0 ? [[]] : items.flatMap((item) => orders(items.filter((other) => other !== item)).map((rest) => [item, ...rest])));

test("no row moves, in whatever order rows are removed", () => {
  const all = [..."abcde"];
  for (const order of orders(all)) {
    const removals = [];
    for (const item of order) {
      removals.push({ item, above: all.slice(0, all.indexOf(item)) });
      const left = all.filter((other) => !removals.some((removal) => removal.item === other));
      expect(shown(left, removals)).toBe(all.map((other) => (left.includes(other) ? other : other.toUpperCase())).join(""));
    }
  }
});

test("a removed row keeps its neighbours as others come and go", () => {
  const removals = [{ item: "b", above: ["a"] }];
  expect(shown("xacy", removals)).toBe("xaBcy");
  expect(shown("c", removals)).toBe("Bc");
});

test("a row that is still listed, or listed again, is not shown as removed", () => {
  expect(shown("abc", [{ item: "b", above: ["a"] }])).toBe("abc");
});
