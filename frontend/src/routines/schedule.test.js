import { expect, test } from "vitest";

import { cronOf, describe, planOf } from "./schedule";

test.each([
  ["0 * * * *", "Every hour"],
  ["5 9 * * *", "Every day at 09:05"],
  ["30 18 * * 1-5", "Weekdays at 18:30"],
  ["0 0 * * 0", "Every Sunday at 00:00"],
  ["*/5 * 1 * *", "Cron */5 * 1 * *"],
])("%s reads as %s, and is saved unchanged", (cron, words) => {
  expect(describe(cron)).toBe(words);
  expect(cronOf(planOf(cron))).toBe(cron);
});

test.each(["24:00", "9:60", "9", ""])("the time %j gives no schedule", (time) => {
  expect(cronOf({ repeat: "daily", time, day: "1", cron: "0 9 * * *" })).toBe("");
});
