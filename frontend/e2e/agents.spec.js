import { execFileSync } from "node:child_process";
import { join } from "node:path";

import { button, expect, expectAccessible, goTo, installed, root, test } from "./machine.js";

// The app finds Byleave's other programs beside itself.
test.beforeAll(() => {
  execFileSync("ln", ["-sf", "../bin/byleave", join(root, "build/test/byleave")]);
  execFileSync("ln", ["-sf", "byleave-dev", join(root, "build/test/byleave-app")]);
});

const row = (page, name) => page.getByRole("listitem").filter({ has: page.getByText(name, { exact: true }) });

async function choose(page, agent, item) {
  await button(page, `More for ${agent}`).click();
  await page.getByRole("menuitem", { name: item }).click();
}

test("an agent is wired with its servers, heard from, and unwired", async ({ page, machine }) => {
  const servers = {
    files: { command: installed("mcp-server-filesystem"), args: [machine.project], env: { PIN: "hunter2" } },
    "<b>old</b>": { type: "sse", url: "http://127.0.0.1:1/sse" },
  };
  const original = `${JSON.stringify({ mcpServers: servers }, null, 2)}\n`;
  machine.write("../.claude.json", original);
  await goTo(page, "Agents");
  await expect(row(page, "Claude Code")).toContainText("Not wired");
  await expectAccessible(page);

  await button(page, "Wire Claude Code").click();
  const dialog = page.getByRole("dialog");
  await expect(dialog.locator("details", { hasText: "~/.claude/settings.json" })).toContainText("hook claude");
  await expect(dialog.getByRole("checkbox", { name: "<b>old</b> Stays where it is" })).toBeDisabled();
  await dialog.getByRole("checkbox", { name: "files" }).check();
  await expect(dialog).toContainText('"PIN": "[redacted]"');
  await expectAccessible(page);
  expect(machine.read("../.claude.json")).toBe(original);
  await button(dialog, "Wire").click();

  await expect(row(page, "Claude Code")).toContainText(/WiredNot heard from yet.*Moved files behind the gateway/);
  expect(machine.read("../.claude.json")).not.toContain("hunter2");
  expect(await machine.byleave("link", "files").status).toBe(0);
  await machine.command("ls");
  await expect(row(page, "Claude Code")).toContainText("Last heard from just now");
  await expectAccessible(page);

  await choose(page, "Claude Code", "Unwire…");
  await expect(dialog).toContainText("Removes the file");
  await expect(dialog).not.toContainText("hunter2");
  await button(dialog, "Unwire").click();
  await expect(row(page, "Claude Code")).toContainText("Not wired");
  expect(machine.read("../.claude.json")).toBe(original);
  expect(machine.exists("../.claude")).toBe(false);
  expect(await machine.byleave("link", "files").status).toBe(1);
});

test("the first start finds the agents, and wires them in one click", async ({ page, machine }) => {
  machine.write("../.claude.json", "{}");
  machine.write("../.gemini/settings.json", "{ broken");
  await page.reload();
  await expect(page.getByRole("heading", { name: /^Found Claude Code.* Gemini CLI/ })).toBeVisible();
  await expectAccessible(page);
  await button(page, "Wire them").click();
  await expect(page.getByRole("heading", { name: /^Claude Code.* will ask Byleave first/ })).toBeVisible();
  await expect(page.getByRole("alert")).toContainText("Gemini CLI was not wired");
  expect(machine.read("../.claude/settings.json")).toContain("hook claude");
  await page.reload();
  await expect(button(page, "Try it")).toBeVisible();
  await expect(page.getByText("Found Claude Code")).toHaveCount(0);
});

test("problems are shown with their fixes", async ({ page, machine }) => {
  machine.write("../.gemini/settings.json", '{\n  "a": 1\n  "b": 2\n}');
  machine.write(".claude/settings.json", '{"disableAllHooks": true}');
  machine.write("../.claude.json", JSON.stringify({ projects: { [machine.project]: {} } }));
  await goTo(page, "Agents");
  expect(await machine.byleave("setup", "claude", "--yes").status).toBe(0);
  const hooks = join(machine.home, ".claude/settings.json");
  machine.write(hooks, machine.read(hooks).replaceAll(/"[^"]*\/byleave hook/g, '"/gone/byleave hook'));
  await button(page, "Check again").click();

  await expect(row(page, "Gemini CLI")).toContainText("settings.json, line 3");
  await expect(row(page, "Claude Code")).toContainText("/gone/byleave, which has been moved");
  await expect(row(page, "Claude Code")).toContainText("Remove disableAllHooks from that file.");
  await expectAccessible(page);
  await button(page, "Repair Claude Code").click();
  await expect(page.getByRole("dialog")).toContainText("/gone/byleave");
  await button(page.getByRole("dialog"), "Repair").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(row(page, "Claude Code")).not.toContainText("/gone/byleave");
});

test("start at login is switched on and off", async ({ page, machine }) => {
  const entry = "../.config/autostart/byleave.desktop";
  await goTo(page, "Agents");
  await page.getByRole("checkbox", { name: "Start Byleave when I log in" }).click();
  await expect.poll(() => machine.exists(entry)).toBe(true);
  expect(machine.read(entry)).toContain('byleave-app" "--background"');
  await page.getByRole("checkbox", { checked: true }).click();
  await expect.poll(() => machine.exists(entry)).toBe(false);
});
