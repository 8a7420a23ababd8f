import { expect, test } from "vitest";

import { ago, folderName, sentence } from "./format";

test.each([
  [-5, "just now"],
  [59, "just now"],
  [60, "1 minute ago"],
  [7199, "1 hour ago"],
  [86_400, "yesterday"],
])("%i seconds is %s", (seconds, words) => expect(ago(0, seconds * 1000)).toBe(words));

test.each([
  ["/code/app/", "app"],
  ["C:\\code\\app", "app"],
  ["/", "/"],
  ["/code/gpj.\u202Eapp", "gpj.\\u202eapp"],
])("the folder %j is named %j", (path, name) => expect(folderName(path)).toBe(name));

test("an error becomes one sentence", () => {
  expect(sentence(new Error("no such rule"))).toBe("No such rule.");
  expect(sentence("is it running?")).toBe("Is it running?");
});
