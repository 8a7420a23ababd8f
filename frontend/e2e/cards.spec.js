import { button, expect, expectAccessible, test } from "./machine.js";

const createIssue = (args) => ({ kind: "tool", connector: "jira", tool: { name: "create_issue" }, arguments: args });

test("Try it sends a real request, and Always allow is felt the next time", async ({ page, machine }) => {
  await expectAccessible(page);
  await button(page, "Try it").click();
  await expect(page.getByRole("article")).toContainText("+Hello from Byleave.");
  await button(page, "Deny").click();
  await expect(page.getByText("You denied it")).toBeVisible();
  expect(machine.exists("../.cache/byleave/hello.txt")).toBe(false);

  await button(page, "Try it").click();
  await button(page, "Always allow").click();
  await expect(page.getByText("You allowed it")).toBeVisible();
  expect(machine.read("../.cache/byleave/hello.txt")).toBe("Hello from Byleave.\n");
  await button(page, "Try it").click();
  await expect(page.getByText("It ran without a card")).toBeVisible();
});

test("a card shows who asks for what, with the exact JSON one click away", async ({ page, machine }) => {
  const outcome = machine.ask(createIssue({ projectKey: "APP", summary: "Login fails" }), { purpose: "Track the bug" });
  const card = page.getByRole("article", { name: "Claude Code wants to create an issue in Jira" });
  await expect(card.getByRole("term")).toHaveText(["Project key", "Summary"]);
  await expect(card.getByRole("definition")).toHaveText(["APP", "Login fails"]);
  await expect(card).toContainText(/Medium risk.*app.*Personal.*60 min left/);
  await expect(card.getByRole("blockquote")).toHaveText("In the agent’s wordsTrack the bug");
  await expect(button(card, "Always allow")).toHaveAccessibleDescription(/jira \/ create_issue with any arguments/);
  await expectAccessible(page);
  await button(card, "Show exact JSON").click();
  await expect(card).toContainText('"projectKey": "APP"');

  await button(card, "Add a note").click();
  await page.keyboard.type("Use the OPS project");
  await page.keyboard.press("Enter");
  expect(await outcome).toMatchObject({ result: "denied", message: expect.stringContaining("Use the OPS project") });
});

test("the narrower answers are in a menu that says what they cover", async ({ page, machine }) => {
  const outcome = machine.command("git status && npm test");
  await expect(page.getByRole("article").getByRole("listitem")).toHaveText([/^npm test/]);
  await button(page, "More answers").click();
  await expect(page.getByRole("menuitem", { name: /^A.*(this session|this project) Covers/ })).toHaveText([/for this session.*“npm test”, until/, /in this project.*“npm test”, in app/]);
  await page.getByRole("menuitem", { name: "Allow for this session" }).click();
  expect((await outcome).result).toBe("allowed");
  expect((await machine.command("npm test")).result).toBe("allowed");
});

test("the backend rejects an answer that the card does not offer", async ({ page, machine }) => {
  machine.write("precious", "x");
  const remove = machine.run("rm", "precious");
  await expect(page.getByRole("article")).toContainText("High risk");
  await expect(button(page, /Always|More answers|Ask less/)).toHaveCount(0);
  await expectAccessible(page);
  const forged = await page.evaluate(async () => {
    const screen = window.go.desktop.NeedsYou;
    const [{ id, digest }] = await screen.Waiting();
    return screen.Answer({ id, digest, answer: "always", note: "" }).then(() => "taken", String);
  });
  expect(forged).toContain("not on offer");
  await button(page, "Deny").click();
  expect(await remove.status).toBe(77);
  expect(machine.exists("precious")).toBe(true);
});

test("a card takes no focus, and no input as it appears or moves", async ({ page, machine }) => {
  // Clicks Allow once at the first moment that the card with this command is the top one.
  const pounce = (command) =>
    page.evaluate(
      (text) =>
        void new MutationObserver((_, observer) => {
          const card = document.querySelector("article");
          if (!card?.textContent.includes(text)) return;
          observer.disconnect();
          [...card.querySelectorAll("button")].find((b) => b.textContent === "Allow once").click();
        }).observe(document.body, { childList: true, subtree: true }),
      command,
    );
  await pounce("make first");
  const first = machine.command("make first");
  await expect(button(page, "Allow once")).toBeEnabled();
  expect(await page.evaluate(() => document.activeElement.tagName)).toBe("BODY");

  const second = machine.command("make second");
  await expect(button(page, "Allow once").nth(1)).toBeEnabled();
  await pounce("make second");
  await button(page, "Deny").first().click();
  await expect(page.getByRole("article")).toHaveCount(1);
  await button(page, "Deny").click();
  expect([(await first).result, (await second).result]).toEqual(["denied", "denied"]);
});

test("the allow shortcuts need Ctrl", async ({ page, machine }) => {
  const press = async (command, ...keys) => {
    const outcome = machine.command(command);
    await expect(button(page.getByRole("article").filter({ hasText: command }), "Allow once")).toBeEnabled();
    await page.keyboard.press("ArrowDown");
    for (const key of keys) await page.keyboard.press(key);
    return (await outcome).result;
  };
  expect(await press("make a", "Enter", "y", "a", "Space", "Control+d")).toBe("denied");
  expect(await press("make b", "Control+Enter")).toBe("allowed");
  expect(await press("rm x", "Control+Shift+Enter", "Control+d")).toBe("denied");
  expect(await press("make c", "Control+Shift+Enter")).toBe("allowed");
  expect((await machine.command("make c")).result).toBe("allowed");
});

test("ticked cards are answered together, and the rest wait", async ({ page, machine }) => {
  const outcomes = [];
  for (const command of ["make a", "rm b", "make c", "make d"]) {
    outcomes.push(machine.command(command));
    await expect(page.getByRole("article")).toHaveCount(outcomes.length);
  }
  await page.getByRole("checkbox").nth(0).check();
  await page.getByRole("checkbox").nth(1).check();
  await expectAccessible(page);
  await button(page, "Allow 2 once").click();
  await expect(page.getByRole("article")).toHaveText([/make c/, /make d/]);
  for (const box of await page.getByRole("checkbox").all()) await box.check();
  await button(page, "Deny 2").click();
  expect((await Promise.all(outcomes)).map((o) => o.result)).toEqual(["allowed", "allowed", "denied", "denied"]);
});

test("an agent's text stays text, whole, with the buttons in sight", async ({ page, machine }) => {
  await page.setViewportSize({ width: 480, height: 480 });
  const markup = "<img src=x onerror=\"document.title='broken'\">";
  void machine.ask(createIssue({ [markup]: `${markup}\u202egpj.exe${"\nline".repeat(3000)}\nthe end` }), { agent: markup });
  const card = page.getByRole("article");
  await expect(card.getByRole("definition")).toContainText(`${markup}\\u202egpj.exe`);
  await expect(card.getByRole("definition")).toContainText("the end");
  await expect(card.locator("img")).toHaveCount(0);
  for (const name of ["Deny", "Allow once", "Always allow"]) await expect(button(card, name)).toBeInViewport({ ratio: 1 });
});

test("an edit shows its diff, and a flash its device", async ({ page, machine }) => {
  machine.write("notes.txt", "alpha\nbeta\n");
  void machine.ask({ kind: "edit", files: [{ path: "notes.txt", op: "replace", old: "beta", new: "gamma" }] });
  await expect(page.locator(".diff .removed")).toHaveText("-beta");
  await expect(page.locator(".diff .added")).toHaveText("+gamma");

  const flash = "esptool --chip esp32 --port /dev/ttyUSB0 write_flash 0x0 app.bin";
  const flashed = machine.command(flash);
  const card = page.getByRole("article", { name: "flash a device" });
  await expect(card.getByRole("definition")).toContainText(["esp32", "/dev/ttyUSB0", "app.bin", "No"]);
  await expect(button(card, /Skip|now|session|Always/)).toHaveText(["Skip", "Flash now", "Allow for this session"]);
  await expectAccessible(page);
  await button(card, "Allow for this session").click();
  await flashed;
  expect((await machine.command(flash)).result).toBe("allowed");
});

test("the outcome of Try it is not shown for a later request", async ({ page, machine }) => {
  await button(page, "Try it").click();
  await button(page, "Deny").click();
  await expect(page.getByText("You denied it")).toBeVisible();
  void machine.command("rm x");
  await button(page, "Allow once").click();
  await expect(page.getByText("Nothing needs you")).toBeVisible();
  await expect(page.getByText("You denied it")).toHaveCount(0);
});

test("with a mistake in byleave.toml, it does not say that reads run", async ({ page, machine }) => {
  machine.write("../.byleave/byleave.toml", 'permission_mode = "fast"\n');
  await expect(page.getByText("Nothing can run")).toBeVisible();
  await expect(page.getByRole("alert")).toContainText(/byleave\.toml.*fast/);
  expect((await machine.command("ls")).result).toBe("refused");
  await expect(page.getByRole("alert")).toHaveText([/verything is refused.*fast/]);
  await expect(page.getByText(/Reads run|Try it/)).toHaveCount(0);
  await expectAccessible(page);
  machine.write("../.byleave/byleave.toml", "");
  await expect(page.getByText("Reads run. Changes wait")).toBeVisible();
  expect((await machine.command("ls")).result).toBe("allowed");
  machine.write("../.byleave/byleave.toml", 'permission_mode = "ask_all"\n');
  await expect(page.getByText("Even reads wait")).toBeVisible();
  await expect(page.getByText("Reads run")).toHaveCount(0);
});
