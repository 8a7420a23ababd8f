import { readdirSync } from "node:fs";

import { button, expect, expectAccessible, goTo, test } from "./machine.js";

/** Has a shell run a script, allowed on its card. */
async function runs(page, machine, script) {
  await goTo(page, "Needs you");
  const run = machine.run("sh", "-c", script);
  await button(page, "Allow once").click();
  expect(await run.status).toBe(0);
}

async function shoot(page, name) {
  await expectAccessible(page);
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: test.info().outputPath(`${name} ${colorScheme}.png`) });
  }
}

const steps = (page) => page.getByRole("list", { name: "Actions" }).locator("> li");

async function openSession(page, name) {
  await goTo(page, "Sessions");
  await page.getByRole("main").locator(".session-name").filter({ hasText: name }).click();
}

test("a session's changes are shown, undone after a preview, and brought back", async ({ page, machine }) => {
  const odd = "<img src=x>\u202E.txt";
  machine.write("notes.md", "first\n");
  machine.write(odd, "<b>bold</b>\n");
  machine.write(".env", "KEY=1");
  await machine.command("ls", { agent: "Codex", session: "one", name: "Fix the login form" });
  await runs(page, machine, "echo second >> notes.md; rm ./*.txt .env; echo {} > .mcp.json");
  await goTo(page, "Sessions");
  await expect(page.getByRole("region", { name: "Live sessions" }).getByRole("listitem").last()).toContainText(/Fix the login formCodex · app · (main|master)/);
  await expect(page.getByRole("region", { name: "Restore points" })).toContainText("kept for 7 days, within 5% of the disk");
  await shoot(page, "list");

  await goTo(page, "Activity");
  await page.getByRole("list", { name: "Log" }).getByRole("button").first().click();
  await button(page, "See its changes, or undo").click();
  await expect(steps(page).first()).toHaveAttribute("aria-current", "true");
  await button(page, /^Changed notes.md/).click();
  await button(page, /^Removed <img src=x>\\u202e.txt/).click();
  await expect(steps(page)).toContainText(["+second"]);
  await expect(steps(page)).toContainText(["-<b>bold</b>"]);
  await shoot(page, "session");

  machine.write("mine.md", "typed by me");
  await button(page, "Undo from here").click();
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByRole("listitem")).toHaveText([/^Remove .mcp.jsonGuarded/, /^Remove mine.mdChanged by you/, /^Restore <img/, /^Revert notes.md/, ".env is private"]);
  await button(dialog, /^Revert notes.md/).click();
  await expect(dialog).toContainText("-second");
  await shoot(page, "preview");

  await dialog.getByLabel("Include mine.md").uncheck();
  await button(dialog, "Preview 3 chosen files").click();
  await expect(button(dialog, "Undo 3 files")).toBeVisible();
  machine.write("notes.md", "typed after the preview\n");
  await button(dialog, "Undo 3 files").click();
  await expect(dialog.getByRole("alert")).toContainText("nothing was undone");
  await expect(dialog).toContainText(/notes.mdChanged by you/);
  await button(dialog, "Undo 3 files").click();
  await expect(page.getByText("Put back 3 files.")).toBeVisible();
  expect([machine.read("notes.md"), machine.read(odd), machine.read("mine.md"), machine.exists(".mcp.json")]).toEqual(["first\n", "<b>bold</b>\n", "typed by me", false]);
  await page.setViewportSize({ width: 480, height: 600 });
  await shoot(page, "undone");

  await button(page, "Take that back").click();
  await button(dialog, "Undo 3 files").click();
  await expect(steps(page)).toHaveCount(3);
  expect(machine.read("notes.md")).toBe("typed after the preview\n");

  await button(steps(page).last(), "Undo only notes.md").click();
  await button(dialog, "Undo 1 file").click();
  await expect(steps(page)).toHaveCount(4);
  expect([machine.read("notes.md"), machine.exists(odd)]).toEqual(["first\n", false]);
});

test("with a project's switch off, the card says so", async ({ page, machine }) => {
  machine.write("notes.md", "mine");
  await runs(page, machine, "touch a");
  await goTo(page, "Sessions");
  await page.getByLabel("Keep restore points of app").click();
  await expect(page.getByText("Undo is off")).toBeVisible();
  await goTo(page, "Needs you");
  const asked = machine.command("rm notes.md");
  await expect(page.getByRole("article")).toContainText("Undo cannot bring it back");
  await button(page, "Allow once").click();
  await asked;
  await openSession(page, "Claude Code");
  await expect(steps(page)).toContainText(["It cannot be undone: Undo is switched off"]);

  await button(page, "All sessions").click();
  await button(page, "Erase the restore points of app").click();
  await button(page, "Erase").click();
  await expect(page.getByText("Yours take 0 bytes")).toBeVisible();
});

test("an undo that a crash cut short is finished", async ({ page, machine }) => {
  const files = 4000;
  for (let i = 0; i < files; i++) machine.write(`file${i}`, String(i));
  await runs(page, machine, "rm file*");
  await goTo(page, "Sessions");
  await page.locator(".session-name").click();
  await button(page, "Undo from here").click();
  await button(page, "Undo 4,000 files").click();
  await expect.poll(() => readdirSync(machine.project).length, { intervals: [2] }).toBeGreaterThan(1);
  await machine.crashAndRestart();

  await page.goto(machine.url);
  await goTo(page, "Sessions");
  await expect(page.getByText("An undo in app was cut short.")).toBeVisible();
  await expect(page.getByRole("region", { name: "Past sessions" }).getByRole("listitem")).toHaveCount(1);
  await shoot(page, "interrupted");
  await button(page, "Finish it").click();
  await expect(page.getByText("was cut short")).toHaveCount(0);
  expect(readdirSync(machine.project)).toHaveLength(files + 1);
});
