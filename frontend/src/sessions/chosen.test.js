import { expect, test } from "vitest";

import { keysOf } from "./chosen";

test("a repository goes back whole unless a part of it is spared", () => {
  const git = [".git%2FHEAD", ".git%2Fconfig", "lib%2F.git%2FHEAD"];
  expect(keysOf([...git, "a", ".gitignore", "x.git%2Fa"], ["b"])).toEqual([".git", "lib%2F.git", "a", ".gitignore", "x.git%2Fa"]);
  expect(keysOf(git, [".git%2Frefs%2Fstash"])).toEqual([".git%2FHEAD", ".git%2Fconfig", "lib%2F.git"]);
});
