import { expect, test } from "vitest";

import { answerOf } from "./shortcuts";

const flags = ["ctrlKey", "metaKey", "shiftKey", "altKey", "repeat"];
const everyPress = ["Enter", "d", "D", "y", "a", " "].flatMap((key) =>
  Array.from({ length: 2 ** flags.length }, (_, bits) => ({ key, ...Object.fromEntries(flags.map((flag, bit) => [flag, !!((bits >> bit) & 1)])) })),
);
const answersTo = (presses, inNote) => new Set(presses.map((press) => answerOf(press, inNote)).filter(Boolean));

test.each([
  [{ key: "Enter", ctrlKey: true }, "once"],
  [{ key: "Enter", metaKey: true }, "once"],
  [{ key: "Enter", ctrlKey: true, shiftKey: true }, "always"],
  [{ key: "d", ctrlKey: true }, "deny"],
  [{ key: "D", ctrlKey: true }, "deny"],
  [{ key: "d", ctrlKey: true, altKey: true }, undefined],
])("%o answers %s", (press, answer) => expect(answerOf(press)).toBe(answer));

test("outside a note, nothing answers without Ctrl or Cmd", () => {
  expect(answersTo(everyPress.filter((press) => !press.ctrlKey && !press.metaKey))).toEqual(new Set());
});

test("in a note, keys can only deny", () => {
  expect(answersTo(everyPress, true)).toEqual(new Set(["deny"]));
  expect(answerOf({ key: "Enter", ctrlKey: true }, true)).toBe("deny");
  expect(answerOf({ key: "d" }, true)).toBeUndefined();
});

test.each([true, false])("a repeat answers nothing (in a note: %s)", (inNote) => {
  const repeats = everyPress.filter((press) => press.repeat);
  expect(answersTo(repeats, inNote)).toEqual(new Set());
});
