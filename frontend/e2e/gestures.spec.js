import { button, doubleClick, expect, expectAccessible, goTo, test } from "./machine.js";

const cardOf = (page, text) => page.getByRole("article").filter({ hasText: text });
const settled = (page) => expect(page.locator("main [aria-disabled=true]")).toHaveCount(0);

/** Makes a card wait for each command, in order, and returns their outcomes. */
async function queue(page, machine, ...commands) {
  const outcomes = [];
  for (const command of commands) {
    outcomes.push(machine.command(command));
    await expect(cardOf(page, command)).toHaveCount(1);
  }
  await settled(page);
  return outcomes;
}

/** Denies what still waits, so that a card which got a stray answer shows in the results. */
async function results(page, outcomes) {
  await page.evaluate(async () => {
    const screen = window.go.desktop.NeedsYou;
    for (const { id, digest } of await screen.Waiting()) await screen.Answer({ id, digest, answer: "deny", note: "left waiting" });
  });
  return (await Promise.all(outcomes)).map(({ result, message }) => (message?.includes("left waiting") ? "waiting" : result));
}

async function addNote(page, card, text) {
  await button(card, "Add a note").click();
  await page.keyboard.type(text);
  await settled(page);
}

/** Holds a key down for longer than a card takes to settle. */
async function hold(page, key) {
  for (let repeat = 0; repeat < 8; repeat++) await page.keyboard.down(key).then(() => page.waitForTimeout(100));
  await page.keyboard.up(key);
}

for (const keys of ["Control+Enter", "Control+Shift+Enter"]) {
  test(`${keys} in a note denies that card, and answers no other`, async ({ page, machine }) => {
    const outcomes = await queue(page, machine, "rm thesis.txt", "make b");
    await addNote(page, cardOf(page, "make b"), "not that");
    await page.keyboard.press(keys);
    expect((await outcomes[1]).message).toContain("not that");
    expect(await results(page, outcomes)).toEqual(["waiting", "denied"]);
  });
}

test("a shortcut answers only a card that had the focus, and a reworded card has lost it", async ({ page, machine }) => {
  const outcomes = await queue(page, machine, "make a", "touch b");
  await addNote(page, cardOf(page, "make a"), "kept");
  await page.evaluate(() => window.go.desktop.Settings.AddRule("ask", "command", "make"));
  await expect(cardOf(page, "make a")).toContainText("Your rule");
  await expect(page.getByRole("textbox")).toHaveValue("kept");
  await expect(page.locator(".card:focus-within")).toHaveCount(0);
  await settled(page);

  await page.keyboard.press("Control+Enter");
  await expect(cardOf(page, "make a")).toBeFocused();
  await expect(cardOf(page, "make a")).toHaveCSS("outline-style", "solid");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Control+Enter");
  await outcomes[1];
  expect(await results(page, outcomes)).toEqual(["waiting", "allowed"]);
});

test("the bar's shortcuts answer the ticked cards alone, and Deny sends each one's note", async ({ page, machine }) => {
  const outcomes = await queue(page, machine, "rm a", "make b", "make c", "make d");
  const tick = (command) => cardOf(page, command).getByRole("checkbox").check();
  await tick("make b");
  await settled(page);
  await button(page, "Clear").focus();
  await page.keyboard.press("Control+Enter");
  await expect(page.getByRole("article")).toHaveCount(3);

  for (const command of ["make c", "make d"]) {
    await addNote(page, cardOf(page, command), `why not ${command}`);
    await tick(command);
  }
  await button(page, "Deny 2").click();
  expect((await outcomes[2]).message).toContain("why not make c");
  expect((await outcomes[3]).message).toContain("why not make d");
  expect(await results(page, outcomes)).toEqual(["waiting", "allowed", "denied", "denied"]);
});

test("a held key and a double click each do one thing", async ({ page, machine }) => {
  const outcomes = await queue(page, machine, "make a", "make b", "make c", "make d");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.down("Control");
  await hold(page, "Enter");
  await page.keyboard.up("Control");
  await expect(page.getByRole("article")).toHaveCount(3);
  await doubleClick(page, button(cardOf(page, "make b"), "Allow once"), async () => {
    await expect(page.getByRole("article")).toHaveCount(2);
    await settled(page);
  });
  for (const key of ["Enter", "Space"]) {
    await button(cardOf(page, "make c"), "More answers").focus();
    await hold(page, key);
    await page.keyboard.press("Escape");
    await expect(page.getByRole("menu")).toHaveCount(0);
  }
  await button(cardOf(page, "make c"), "Add a note").focus();
  await hold(page, "Enter");
  expect(await results(page, outcomes)).toEqual(["allowed", "allowed", "waiting", "waiting"]);
});

test("the cards are one tab stop, and arrows move between them", async ({ page, machine }) => {
  const outcomes = await queue(page, machine, "make a", "make b", "make c", "make d", "make e", "make f");
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await page.getByRole("heading", { level: 1 }).focus();
  await press("Tab", "End", "ArrowUp");
  await expect(cardOf(page, "make e")).toBeFocused();
  await expect(page.getByRole("article").filter({ has: page.locator("[tabindex='0'], button:not([tabindex])") })).toHaveText([/make e/]);
  await press("Shift+Tab");
  await expect(page.locator(".card:focus-within")).toHaveCount(0);
  await press("Tab", "Tab");
  await expect(cardOf(page, "make e").getByRole("checkbox")).toBeFocused();
  await expectAccessible(page);

  await press("Control+d");
  await expect(page.getByRole("article")).toHaveCount(5);
  await press("ArrowDown");
  await expect(cardOf(page, "make f")).toBeFocused();
  await settled(page);
  await page.locator("main").evaluate((main) => main.scrollTo(0, 0));
  await press("Control+Enter");
  await expect(cardOf(page, "make f")).toBeInViewport();
  expect(await results(page, outcomes)).toEqual(["waiting", "waiting", "waiting", "waiting", "denied", "waiting"]);
});

test("moving through the modes saves none, until one is picked", async ({ page, machine }) => {
  await machine.command("ls");
  await goTo(page, "Sessions");
  await button(page, /^Mode of Claude Code/).focus();
  for (const key of ["Enter", "ArrowDown", "ArrowDown", "Escape"]) await page.keyboard.press(key);
  await expect(button(page, "Mode of Claude Code: Ask before changes")).toBeFocused();
  await goTo(page, "Settings");
  const mode = (name) => page.getByRole("radio", { name });
  await expect(mode("Ask before changes")).toBeChecked();
  await mode("Ask before changes").focus();
  for (const key of ["ArrowDown", "Escape", "ArrowUp", "ArrowUp", "ArrowUp"]) await page.keyboard.press(key);
  await expect(mode(/^Plan/)).toBeFocused();
  expect(await page.evaluate(() => window.go.desktop.Settings.DefaultMode())).toBe("manual");
  await page.keyboard.press("Space");
  await expect(mode(/^Plan/)).toBeChecked();
  for (const key of ["ArrowDown", "Enter"]) await page.keyboard.press(key);
  await expect(mode("Ask for everything")).toBeChecked();
});

const lists = {
  rule: { screen: "Settings", remove: "Remove the rule for", add: (text) => window.go.desktop.Settings.AddRule("deny", "command", text), held: "refuse" },
  pattern: { screen: "Settings", remove: "Remove the pattern", add: (text) => window.go.desktop.Settings.AddPattern("~/app", text), held: "run" },
  choice: { screen: "Remembered", remove: "Revoke", held: "run" },
};

for (const [kind, { screen, remove, add, held }] of Object.entries(lists)) {
  test(`a double click removes one ${kind}, which stays in place to be undone`, async ({ page, machine }) => {
    const commands = ["make a", "make b", "make c"];
    for (const command of commands) {
      if (add) await page.evaluate(add, command);
      else await Promise.all([machine.command(command), button(cardOf(page, command), "Always allow").click()]);
    }
    const verdicts = () => page.evaluate((all) => Promise.all(all.map(async (text) => (await window.go.desktop.Settings.Try(text, "~/app")).verdict)), commands);
    await goTo(page, screen);
    const rows = page.getByRole("listitem").filter({ hasText: "make " });
    await doubleClick(page, button(page, `${remove} make b`), () => expect(rows.nth(1)).toContainText(/make b.*RemovedUndo/));
    await expectAccessible(page);
    expect(await verdicts()).toEqual([held, "ask", held]);
    await button(rows.nth(1), /^Undo/).click();
    await expect(button(page, `${remove} make b`)).toBeVisible();
    await expect(rows).toHaveCount(3);
    expect(await verdicts()).toEqual([held, held, held]);
  });
}
