import { execFileSync } from "node:child_process";
import { join } from "node:path";

import { button, expect, expectAccessible, fromMenu, goTo, pick } from "./machine.js";
import { addConnector, addModel, answer, callRow, echoServer, restart, test } from "./model.js";

const sent = (machine, tool) => machine.read("heard").split("\n").filter((line) => line.includes("tools/call") && line.includes(tool)).length;
const runs = (page) => page.locator(".run > summary");

async function fromMore(page, name) {
  await button(page, "More").click();
  await page.getByRole("menuitem", { name }).click();
}

async function startRoutine(page, machine, model, proposal, format) {
  await addConnector(page, machine, "echo", echoServer, "-heard", join(machine.project, "heard"));
  await addModel(page, model, format);
  await goTo(page, "Routines");
  await button(page, "New routine").click();
  await page.getByLabel("Name").fill("Digest");
  await page.getByLabel("Prompt").fill("File the digest");
  await page.getByLabel("Project folder").fill("~/app");
  // Far from now, so that no scheduled run joins those of a test.
  await page.getByLabel("Time zone").fill("UTC");
  await page.getByLabel("Time", { exact: true }).fill(`${(new Date().getUTCHours() + 12) % 24}:00`);
  model.calls(["propose_writes", proposal]);
  await button(page, "Propose its writes").click();
  await expect(button(page, "Save")).toBeVisible();
}

async function confirm(page) {
  await button(page, "Save").click();
  await button(page, "Confirm and save").click();
  await expect(button(page, "Run now")).toBeVisible();
}

test("set-up shows the next runs, proposes writes with their locks, and asks again when they change", async ({ page, machine, model }) => {
  await startRoutine(page, machine, model, { tools: ["echo/create_item", "echo/delete_item", "echo/invented"], commands: ["npm test *", "*"] });
  await expect(page.getByLabel("List echo/create_item")).toBeChecked();
  await expect(page.getByLabel("Commands, one")).toHaveValue("npm test *");
  await expect(page.getByText("echo/delete_item is destructive, so each call will be held")).toBeVisible();
  await expect(page.getByText("invented")).toHaveCount(0);
  await pick(page, "Rule for create_item", "Ask");
  await expect(page.getByText("echo/create_item is set to Ask")).toBeVisible();

  await page.getByRole("radio", { name: "Every week" }).check();
  await pick(page, "Day", "Friday");
  await page.getByLabel("Time", { exact: true }).fill("17:30");
  await page.getByLabel("Time zone").fill("Mars/Olympus");
  await expect(page.getByRole("alert")).toContainText("is not a time zone");
  await page.getByLabel("Time zone").fill("Asia/Tokyo");
  await expect(page.getByText(/^Next runs: (Fri[^·]*17:30( · )?){3}$/)).toBeVisible();
  await page.getByRole("radio", { name: "Cron" }).check();
  await expect(page.getByLabel("Minute, hour")).toHaveValue("30 17 * * 5");
  await expectAccessible(page);
  await confirm(page);
  await expect(page.getByText("Every Friday at 17:30 (Asia/Tokyo)")).toBeVisible();

  await fromMore(page, "Edit");
  await page.getByLabel("Name").fill("Weekly");
  await button(page, "Save").click();
  await expect(page.getByRole("heading", { name: "Weekly", exact: true })).toBeVisible();
  for (const change of [() => page.getByLabel("Prompt").fill("Something else"), () => page.getByLabel("List echo/delete_item").uncheck()]) {
    await fromMore(page, "Edit");
    await change();
    await confirm(page);
  }
  await expect(page.getByRole("listitem")).toHaveText([/^Read/, "Call echo/create_item", "Run npm test *"]);
  await fromMore(page, "Delete");
  await button(page, "Delete").click();
  await expect(page.getByText("No routines yet")).toBeVisible();
});

test("a run does what is listed, refuses the rest, and holds a destructive call across a crash for one answer", async ({ page, machine, model }) => {
  await startRoutine(page, machine, model, { tools: ["echo/create_item"], commands: ["touch listed"] }, "Anthropic");
  await confirm(page);
  const commands = ["touch listed", "touch unlisted", "rm heard"].map((command) => ["run_command", { command }]);
  model.calls(["echo__get_echo", {}], ["echo__create_item", {}], ["echo__delete_item", { id: 7 }], ...commands).says("Filed.");
  await button(page, "Run now").click();
  await expect(runs(page)).toContainText("done");
  await runs(page).click();
  await expect(page.getByText("Filed.")).toBeVisible();
  await expect(page.locator(".transcript .status")).toHaveText(["done", "done", "done", "refused", "held"]);
  await expect(page.getByRole("article")).toContainText("delete_item");
  await expectAccessible(page);
  expect([machine.exists("listed"), machine.exists("unlisted"), sent(machine, "create_item"), sent(machine, "delete_item")]).toEqual([true, false, 1, 0]);

  await restart(page, machine, "SIGKILL");
  await expect(page.getByRole("article")).toContainText("Routine “Digest”");
  await expect(button(page, "Always allow")).toHaveCount(0);
  await answer(page.getByRole("article"), "Allow once");
  await expect.poll(() => sent(machine, "delete_item")).toBe(1);
  await goTo(page, "Routines");
  await button(page, /^Digest/).click();
  await runs(page).click();
  await expect(callRow(page, "delete_item")).toContainText("done");
});

test("a held call comes back with its organization, and sign-out ends it and the run", async ({ page, machine, model }) => {
  await startRoutine(page, machine, model, {});
  await confirm(page);
  model.calls(["echo__delete_item", {}]).says("Held.");
  await button(page, "Run now").click();
  await goTo(page, "Needs you");
  await expect(page.getByRole("article")).toBeVisible();
  await fromMenu(page, "New organization");
  await page.getByLabel("Name").fill("Acme");
  await button(page, "Create and switch").click();
  await expect(button(page, /^Account: Acme/)).toBeVisible();
  await expect(page.getByRole("article")).toHaveCount(0);
  await fromMenu(page, "Personal");
  await expect(page.getByRole("article")).toBeVisible();

  await goTo(page, "Routines");
  await button(page, /^Digest/).click();
  model.calls(["echo__get_echo", { sleepMS: 600_000 }]);
  await button(page, "Run now").click();
  await expect.poll(() => sent(machine, "get_echo")).toBe(1);
  await fromMenu(page, "Sign out");
  await button(page, "Sign out").click();
  await button(page, /^Sign in as/).click();
  await goTo(page, "Routines");
  await button(page, /^Digest/).click();
  await expect(runs(page)).toContainText(["stopped", "done"]);
  await runs(page).last().click();
  await expect(callRow(page, "delete_item")).toContainText("cancelled");
  expect(sent(machine, "delete_item")).toBe(0);
});

test("runs that were missed happen once, and not while the routine is paused", async ({ page, machine, model }) => {
  await startRoutine(page, machine, model, {});
  await confirm(page);
  const script = "import sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.execute('UPDATE routines SET next_at = 1'); db.commit()";
  async function missYears() {
    await restart(page, machine, "SIGTERM", () => execFileSync("python3", ["-c", script, join(machine.home, ".byleave/byleave.db")]));
    await goTo(page, "Routines");
    await button(page, /^Digest/).click();
    await expect(runs(page)).toContainText(["done"]);
  }
  await missYears();
  await fromMore(page, "Pause");
  await expect(page.getByText("Paused")).toBeVisible();
  await missYears();
  await fromMore(page, "Resume");
  await expect(page.getByText(/· Next /)).toBeVisible();
  await expect(runs(page)).toHaveCount(1);
});
