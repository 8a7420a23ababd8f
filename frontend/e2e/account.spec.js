import { button, expect, expectAccessible, fromMenu, goTo, test } from "./machine.js";

async function remember(page, machine, command) {
  const outcome = machine.command(command);
  await button(page.getByRole("article").filter({ hasText: command }), "Always allow").click();
  expect((await outcome).result).toBe("allowed");
}

test("remembered choices are listed, searched and revoked", async ({ page, machine }) => {
  await remember(page, machine, "npm test");
  await remember(page, machine, "TOKEN=hunter2 make 100%");
  await goTo(page, "Remembered");
  const rows = page.getByRole("main").getByRole("listitem");
  await expect(rows).toHaveText([/TOKEN=\[redacted\] make 100%.*Everywhere.*Last used just now/, /npm test/]);
  await expectAccessible(page);

  await page.getByRole("searchbox").fill("%");
  await expect(rows).toHaveText([/make/]);
  await page.getByRole("searchbox").fill("NPM");
  await button(page, "Revoke npm test").click();
  await expect(rows).toHaveText([/npm test.*Removed/]);
  await page.getByRole("searchbox").fill("npm t");
  await expect(page.getByText("No choice matches")).toBeVisible();
  void machine.command("npm test");
  await expect(button(page, "Needs you 1")).toBeVisible();
});

test("each organization has its own choices, and switching cancels cards", async ({ page, machine }) => {
  await remember(page, machine, "npm test");
  const waiting = machine.command("make");
  await fromMenu(page, "New organization");
  await page.getByLabel("Name").fill("personal");
  await button(page, "Create and switch").click();
  await expect(page.getByRole("alert")).toHaveText("You already have an organization named personal.");
  await expectAccessible(page);
  await page.getByLabel("Name").fill("Acme");
  await page.keyboard.press("Enter");
  expect((await waiting).result).toBe("cancelled");

  void machine.command("npm test");
  await expect(page.getByRole("article")).toContainText("Acme");
  await fromMenu(page, "Personal");
  await expect(page.getByRole("article")).toHaveCount(0);
  expect((await machine.command("npm test")).result).toBe("allowed");
});

test("signing out is confirmed with counts, and an account needs its passphrase", async ({ page, machine }) => {
  await remember(page, machine, "npm test");
  const signOut = async (effect) => {
    await fromMenu(page, "Sign out");
    await expect(page.getByRole("dialog")).toContainText(effect);
    await button(page, "Sign out").click();
    await expect(page.getByText("You are signed out")).toBeVisible();
  };
  await signOut("Erases 1 remembered choice");
  await expectAccessible(page);
  expect((await machine.command("ls")).result).toBe("refused");

  await button(page, "New local account").click();
  await page.getByLabel("Name").fill("guest");
  await page.getByLabel("Passphrase", { exact: true }).fill("correct horse");
  await page.getByLabel("Passphrase again").fill("correct horse");
  await page.keyboard.press("Enter");
  await signOut("Erases 0 remembered choices");

  await button(page, "Sign in as guest").click();
  await page.getByLabel("Passphrase").fill("wrong horse");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toHaveText("That is not the passphrase for guest.");
  await page.getByLabel("Passphrase").fill("correct horse");
  await page.keyboard.press("Enter");
  await expect(button(page, "Account: Personal guest")).toBeVisible();
});
