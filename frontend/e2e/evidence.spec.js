import { execFileSync } from "node:child_process";

import { button, expect, expectAccessible, test } from "./machine.js";

const sh = (machine, script) => execFileSync("sh", ["-ec", script], { cwd: machine.project, env: machine.env });

test.beforeEach(({ machine }) => {
  sh(
    machine,
    `git config user.name Me; git config user.email me@example.com; git checkout -qb fix/login
    mkdir src; for i in $(seq 12); do echo $i > src/part$i.js; done; git add .; git commit -qm "Add the parts"`,
  );
});

async function photograph(page, name) {
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: test.info().outputPath(`${name}-${colorScheme}.png`) });
  }
  await expectAccessible(page);
}

test("a deletion shows its session and the work that would go, and notices more", async ({ page, machine }) => {
  sh(machine, "echo more >> src/part1.js; echo new > src/login.js");
  machine.write("../s.jsonl", JSON.stringify({ type: "user", message: { content: "Fix the <b>login</b> redirect" } }));
  const outcome = machine.command("rm -rf src", { transcript: `${machine.home}/s.jsonl` });
  const card = page.getByRole("article", { name: "Claude Code wants to delete 13 files in src" });
  await expect(card).toContainText(/Fix the <b>login<\/b> redirect.*fix\/login.*\/app/);
  await photograph(page, "closed");
  await button(card, "13 files, 2 with work that is in no commit · Undo can bring them back").click();
  await expect(card.locator("mark")).toHaveText(["src/login.js", "src/part1.js"]);
  await photograph(page, "deletion");
  await page.setViewportSize({ width: 480, height: 480 });
  await page.screenshot({ path: test.info().outputPath("small.png") });
  for (const part of [button(card, "Allow once"), card.locator("pre")]) await expect(part).toBeInViewport({ ratio: 0.5 });

  machine.write("src/later.js", "work");
  await expect(button(page, /^Changed while it waited · 14 files, 3 with work/)).toBeVisible();
  await button(page, "Deny").click();
  expect((await outcome).result).toBe("denied");
});

test("evidence that comes late moves no button and unsettles no card", async ({ page, machine }) => {
  // The app finds this git first, which waits to be let go.
  const git = sh(machine, "command -v git").toString().trim();
  machine.write("../bin/git", `#!/bin/sh\nwhile [ ! -e '${machine.home}/go' ]; do sleep 0.02; done\nexec ${git} "$@"\n`, 0o700);
  await page.setViewportSize({ width: 480, height: 900 });
  machine.write("../s.jsonl", JSON.stringify({ type: "ai-title", aiTitle: "A title that is far too long for so narrow a window" }));
  await page.evaluate(() => {
    window.seen = [];
    const look = () => {
      const allow = [...document.querySelectorAll("article button")].find((b) => b.textContent === "Allow once");
      if (allow) {
        const { x, y } = allow.getBoundingClientRect();
        window.seen.push({ x, y, settled: allow.ariaDisabled === "false", line: document.querySelector(".evidence-line").textContent });
      }
      requestAnimationFrame(look);
    };
    look();
  });
  void machine.command("rm -rf src", { transcript: `${machine.home}/s.jsonl` });
  await expect(button(page, "Allow once")).toBeEnabled();
  machine.write("../go", "");
  await expect(button(page, /^12 files, with no uncommitted work/)).toBeVisible();
  await photograph(page, "narrow");
  const seen = await page.evaluate(() => window.seen);
  const sinceSettled = seen.slice(seen.findIndex(({ settled }) => settled));
  expect(seen[0].line).toBe("Looking at what would be lost…");
  expect(new Set(sinceSettled.map(({ x, y, settled }) => `${x} ${y} ${settled}`)).size).toBe(1);
});

test("a script shows the line that deletes, and a forced push what it drops", async ({ page, machine }) => {
  machine.write("package.json", JSON.stringify({ scripts: { "db:reset": "sh reset.sh" } }));
  machine.write("reset.sh", "echo 'Starting again'\nrm -rf src\nmkdir src\n");
  void machine.command("npm run db:reset");
  await expect(page.getByRole("article", { name: "wants to run the script db:reset" })).toContainText("High risk");
  await button(page, /reset\.sh deletes/).click();
  await expect(page.locator("mark", { hasText: "rm -rf src" })).toBeVisible();
  await photograph(page, "script");
  await button(page, "Deny").click();

  sh(
    machine,
    `git init -q --bare ../origin.git; git remote add origin ../origin.git; git commit -q --allow-empty -m "Check the token"
    git push -qu origin HEAD; git commit -q --amend --allow-empty -m "Check the session"`,
  );
  void machine.command("git push -f");
  await button(page, /^Drops 1 commit from origin\/fix\/login and sends 1 commit/).click();
  await expect(page.locator("mark")).toHaveText([/Check the token/]);
  await photograph(page, "push");
});

test("a card leads to an Allow pattern, which must cover it", async ({ page, machine }) => {
  const outcome = machine.command("pytest -k login");
  const item = page.getByRole("menuitem", { name: "Allow a pattern" });
  await button(page, "More answers").click();
  await item.focus();
  await page.keyboard.down("Enter");
  await expect(page.getByLabel("Pattern", { exact: true })).toBeFocused();
  // The key is still down, and repeats.
  await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");
  await button(page, "Cancel").click();
  await button(page, "More answers").click();
  await item.click();
  await expect(page.getByLabel("Pattern", { exact: true })).toHaveValue("pytest *");
  await photograph(page, "pattern");
  await page.getByLabel("Pattern", { exact: true }).fill("jest *");
  await button(page, "Add and run").click();
  await expect(page.getByRole("alert")).toContainText("would not cover this command");
  await page.getByLabel("Pattern", { exact: true }).fill("pytest -k *");
  await button(page, "Add and run").click();
  expect((await outcome).result).toBe("allowed");
  expect((await machine.command("pytest -k signup")).result).toBe("allowed");
  await expect(page.getByText("Nothing needs you")).toBeVisible();
});

test("a card leads to auto-approving the session's edits", async ({ page, machine }) => {
  const write = (path) => machine.ask({ kind: "edit", files: [{ path, op: "write", new: "text" }] });
  const outcome = write("one.txt");
  await button(page, "More answers").click();
  await page.getByRole("menuitem", { name: "Auto-approve file edits" }).click();
  await expect(page.getByRole("dialog")).toContainText("This edit is made now");
  await button(page, "Turn on and run").click();
  expect([(await outcome).result, (await write("two.txt")).result]).toEqual(["allowed", "allowed"]);
});
