import { button, expect, expectAccessible, goTo, pick, test } from "./machine.js";

const rows = (page) => page.getByRole("list", { name: "Log" }).getByRole("listitem");

test("rows arrive live, and can be searched, filtered, opened and exported", async ({ page, machine }) => {
  for (const target of ["one", "two"]) {
    const asked = machine.command(`API_TOKEN=hunter2hunter2 make ${target}`);
    await button(page, "Allow once").click();
    await asked;
    await expect(page.getByText("Nothing needs you")).toBeVisible();
  }
  await goTo(page, "Activity");
  await expect(rows(page)).toHaveCount(2);
  await machine.command("echo '<img src=x>'", { agent: "=Codex" });
  await expect(rows(page).first()).toContainText("echo '<img src=x>'");
  await expect(page.getByRole("img", { name: /2 asked, 1 automatic/ })).toBeVisible();

  await page.getByLabel("Search activity").fill("MAKE two");
  await expect(rows(page)).toHaveCount(1);
  await rows(page).getByRole("button").click();
  await expect(rows(page)).toContainText(/Decided byYou: Allow onceWaited/);
  await expect(rows(page)).not.toContainText("hunter2");
  await expectAccessible(page);

  await button(page, "Clear").click();
  await pick(page, "Agent:", "=Codex");
  await expect(rows(page)).toHaveText([/echo/]);
  await button(page, "Export").click();
  await page.getByRole("menuitem", { name: "Matching rows as CSV" }).click();
  const saved = machine.read(await page.getByRole("status").locator("code").textContent());
  expect(saved.trim().split("\r\n")).toEqual([expect.stringContaining("seq,time"), expect.stringContaining(",'=Codex,")]);
  await pick(page, "Result", "Denied");
  await expect(page.getByText("No row matches")).toBeVisible();

  await button(page, "Clear").click();
  await pick(page, "Retention", "Keep 30 days");
  await button(page, "Remove older rows").click();
  await expect(rows(page).first()).toContainText("Set log_retention_days to 30");
  await button(page, "Verify").click();
  await expect(page.getByText("The log is whole: 4 rows.")).toBeVisible();
});

test("what asks most links to what would quiet it", async ({ page, machine }) => {
  for (const file of ["a", "b"]) {
    const asked = machine.command(`npm test ${file}`);
    await button(page, "Deny").click();
    await asked;
    await expect(page.getByText("Nothing needs you")).toBeVisible();
  }
  await goTo(page, "Activity");
  await expect(page.getByRole("region", { name: "Asks most" }).getByRole("listitem")).toHaveText([/^npm test2×/]);
  await button(page, "Add an Allow pattern").click();
  await expect(page.getByRole("heading", { name: "Allow patterns" })).toBeInViewport();
});

test("a contained command is marked, and what the sandbox stopped has a row", async ({ page, machine }) => {
  machine.write("../.byleave/byleave.toml", 'permission_mode = "contained"');
  machine.write("build.js", 'require("fs").writeFileSync("../escaped", "")');
  expect(await machine.run("node", "build.js").status).toBe(1);
  await goTo(page, "Activity");
  await expect(rows(page).filter({ hasText: "node build.js" })).toContainText(/Allowed.*Contained/);
  await expect(rows(page).first()).toContainText(/Stopped.*changing .*escaped/);
  await rows(page).first().getByRole("button").click();
  await expect(rows(page).first()).toContainText(/node build.js.*Decided byThe sandbox/);
  await expectAccessible(page);
});
