import { button, expect, expectAccessible, goTo, pick, test } from "./machine.js";

test("the default mode is for new sessions, and each live session has its own", async ({ page, machine }) => {
  await machine.command("ls", { agent: "Codex" });
  await goTo(page, "Settings");
  await page.getByRole("radio", { name: "Don't ask" }).click();
  await button(page, "Cancel").click();
  await expect(page.getByRole("radio", { name: "Ask before changes" })).toBeChecked();
  await page.getByRole("radio", { name: "Don't ask" }).click();
  await button(page, "Turn on").click();
  await expect(page.getByRole("radio", { name: "Don't ask" })).toBeChecked();
  expect(machine.read("../.byleave/byleave.toml")).toBe('permission_mode = "bypass"\n');

  expect((await machine.command("make", { agent: "Gemini CLI" })).result).toBe("allowed");
  await goTo(page, "Sessions");
  await expect(button(page, "Mode of Codex: Ask before changes")).toBeVisible();
  await pick(page, "Mode of Gemini CLI", "Plan");
  await expect(button(page, "Mode of Gemini CLI: Plan")).toBeVisible();
  expect((await machine.command("make", { agent: "Gemini CLI" })).result).toBe("refused");
  await expectAccessible(page);
});

test("a mistake in byleave.toml is shown with its line", async ({ page, machine }) => {
  machine.write("../.byleave/byleave.toml", '# mine\npermission_mode = "fast"\n');
  await goTo(page, "Settings");
  await expect(page.getByRole("alert")).toContainText("byleave.toml, line 2: permission_mode");
});

test("a rule settles a waiting card, and can be removed", async ({ page, machine }) => {
  const push = machine.command("git -C . push origin main");
  await button(page, "Manage rules").click();
  await page.getByLabel("Rule pattern").fill("git push | sh");
  await button(page, "Add rule").click();
  await expect(page.getByRole("alert")).toBeVisible();
  await pick(page, "Effect", "Deny");
  await page.getByLabel("Rule pattern").fill("git push");
  await button(page, "Add rule").click();
  expect(await push).toMatchObject({ result: "refused", message: expect.stringContaining("Your rule for git push") });

  await page.getByLabel("Command", { exact: true }).fill("ls && git push");
  await expect(page.locator(".trial").getByRole("listitem")).toHaveText([/^RefusedThe whole command/, /^Runsls/, /^Refusedgit push/]);
  await expectAccessible(page);
  await button(page, "Remove the rule for git push").click();
  await expect(page.locator(".trial").getByRole("listitem").first()).toHaveText(/^Asks/);
});

test("what keeps being allowed is suggested as a pattern", async ({ page, machine }) => {
  for (const file of ["a.py", "b.py", "c.py"]) {
    const outcome = machine.command(`pytest ${file}`);
    await button(page.getByRole("article").filter({ hasText: file }), "Allow once").click();
    await outcome;
  }
  await goTo(page, "Settings");
  await expect(page.getByText("Suggested: you allowed this 3 times in app")).toBeVisible();
  await button(page, "Add the pattern pytest *").click();
  await expect(page.getByText("Suggested")).toHaveCount(0);
  expect((await machine.command("pytest -x tests/")).result).toBe("allowed");

  await button(page, "Remove the pattern pytest *").click();
  await page.getByLabel("Pattern", { exact: true }).fill("npm run *");
  await expect(page.getByLabel("Project folder")).toHaveValue(machine.project);
  await button(page, "Add pattern").click();
  await expect(button(page, "Remove the pattern npm run *")).toBeVisible();
  expect((await machine.command("npm run build")).result).toBe("allowed");
});

test("hidden characters in a project's name are spelled out", async ({ page, machine }) => {
  machine.write("../gpj.\u202Eapp/notes", "");
  await machine.command("ls", { folder: `${machine.home}/gpj.\u202Eapp` });
  await goTo(page, "Sessions");
  await expect(page.getByRole("region", { name: "Live sessions" }).getByText("gpj.\\u202eapp")).toBeVisible();
});
