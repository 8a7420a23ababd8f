import { button, expect, expectAccessible, fromMenu, goTo, installed, pick } from "./machine.js";
import { addConnector, addModel, answer, callRow, echoServer, fillEndpoint, key, restart, test, toolCalls } from "./model.js";

const draft = (page) => page.getByRole("textbox", { name: "Message" });
const cardOf = (page, text) => page.getByRole("article").filter({ hasText: text });
const run = (command) => ["run_command", { command }];

async function send(page, text) {
  await draft(page).fill(text);
  await button(page, "Send").click();
  await expect(page.locator(".from-user").last()).toHaveText(text);
}

async function startInProject(page, model, format) {
  await addModel(page, model, format);
  await page.getByLabel("Project folder").fill("~/app");
}

const ended = (page) => expect(button(page, "Send")).toBeVisible();

for (const format of ["Anthropic", "OpenAI"]) {
  test(`${format}: set-up, then parallel calls whose cards are inline and under Needs you`, async ({ page, machine, model }) => {
    await addConnector(page, machine, "files", installed("mcp-server-filesystem"), machine.project);
    await goTo(page, "Chat");
    await expect(page.getByText("No model is set up")).toBeVisible();
    await button(page, "Add a model").click();
    await fillEndpoint(page, model, format, "wrong");
    await expect(page.getByRole("alert")).toContainText("did not accept the key");
    await expectAccessible(page);
    await button(page, "Cancel").click();
    await startInProject(page, model, format);
    expect(machine.stored().includes(key)).toBe(false);
    await expectAccessible(page);

    machine.write("notes.txt", "buy milk\n");
    let resolve;
    const typed = new Promise((done) => (resolve = done));
    const calls = toolCalls(["read_file", { path: "notes.txt" }], ["files__create_directory", { path: `${machine.project}/made` }], run("touch denied"));
    model.replies(() => typed.then(() => calls));
    model.replies({ content: "All **done**.", ...toolCalls(["suggest_next_steps", { steps: ["Tidy up"] }]) });
    await send(page, "Get to work");
    await draft(page).pressSequentially("half a thought");
    await draft(page).press("ArrowLeft");
    resolve();
    await expect(page.getByRole("article")).toHaveCount(2);
    await expect(callRow(page, "read_file")).toContainText("done");
    await page.keyboard.type("X");
    await page.keyboard.press("Control+Enter");
    await expect(draft(page)).toHaveValue("half a thoughXt");
    await expectAccessible(page);

    await expect(button(cardOf(page, "create_directory"), "Allow once")).toBeEnabled();
    await cardOf(page, "create_directory").getByRole("heading").click();
    await page.keyboard.down("Control");
    await page.keyboard.down("Enter");
    await expect(page.getByRole("article")).toHaveText([/touch denied/]);
    await expect(button(page, "Allow once")).toBeEnabled();
    await page.keyboard.down("Enter");
    await page.keyboard.up("Enter");
    await page.keyboard.press("Enter");
    await page.keyboard.up("Control");
    await goTo(page, "Needs you");
    await expect(page.getByRole("article")).toHaveCount(1);
    await answer(cardOf(page, "touch denied"), "Deny");
    await goTo(page, "Chat");
    await button(page, /^Get to work/).click();
    await expect(page.locator(".markdown strong")).toHaveText("done");
    await expect(draft(page)).toHaveValue("half a thoughXt");
    expect([machine.exists("made"), machine.exists("denied")]).toEqual([true, false]);
    expect(model.results()).toEqual(["buy milk\n", expect.stringContaining("created directory"), expect.stringContaining("The user denied this")]);
    await button(page, "Tidy up").click();
    await expect(page.getByText("OK", { exact: true })).toBeVisible();
  });

  test(`${format}: failures keep the conversation, and trying again repeats no write`, async ({ page, machine, model }) => {
    await startInProject(page, model, format);
    model.calls(run("echo once >> tally"), ["write_file", { path: "x" }], ["no_such_tool", {}], run("seq 1 2000000"));
    for (let attempt = 0; attempt < 3; attempt++) model.fails(429, "Slow down");
    await send(page, "Count");
    await answer(cardOf(page, "tally"), "Allow once");
    await expect(page.getByRole("alert")).toContainText("rate limit");
    const [, invalid, unknown, huge] = model.results();
    expect([invalid, unknown]).toEqual([expect.stringContaining("content must be given"), expect.stringContaining("no tool named no_such_tool")]);
    expect(huge).toMatch(/^1\n2\n[^]*bytes left out[^]*\n2000000\n$/);
    expect(huge.length).toBeLessThan(33_000);

    model.replies({ content: "Half of this arrives and the rest does not", ...toolCalls(run("touch broken")) }, { chunkSize: 5, latency: 20, truncateAfterChunks: 6 });
    await button(page, "Try again").click();
    await expect(page.getByRole("alert").last()).toContainText("broke off");
    await expect(page.locator(".markdown")).toContainText("Half");

    model.replies({ ...toolCalls(run("touch broken")), finishReason: "length" });
    await button(page, "Try again").click();
    await expect(page.getByRole("alert").last()).toContainText("cut short");

    model.fails(400, "prompt is too long").says("Recovered");
    await button(page, "Try again").click();
    await expect(page.getByText("Recovered")).toBeVisible();
    await expect(page.getByText("longer than the model can read")).toBeVisible();
    expect(JSON.stringify(model.requests.at(-1).messages).length).toBeLessThan(10_000);
    expect([machine.read("tally"), machine.exists("broken")]).toEqual(["once\n", false]);
  });
}

test("a reply streams, its HTML stays text, and nothing remote loads until it is clicked", async ({ page, machine, model }) => {
  await addModel(page, model);
  const fetched = [];
  page.on("request", (request) => request.url().includes("leak") && fetched.push(request.url()));
  const leak = `${model.url}/leak`;
  model.says(`### Plan\n\n![chart](${leak}) <img src="${leak}"> [bad](javascript:alert(1)) [docs](${leak}/docs) a\u202Eb\n\n- [x] one\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n\`\`\`html\n<script>1</script>\n\`\`\``);
  await send(page, "Show me");
  await expect(page.locator("pre.code")).toHaveText("<script>1</script>");
  await expect(page.locator(".markdown")).toContainText(`<img src="${leak}">`);
  await expect(page.locator(".markdown")).not.toContainText("\u202E");
  await expect(page.locator(".markdown :is(img, a, script)")).toHaveCount(0);
  await expect(page.locator(".markdown .link")).toHaveText(["Image not loaded: chart", "docs"]);
  await expectAccessible(page);
  expect([fetched, machine.exists("../opened")]).toEqual([[], false]);
  await button(page, "docs").click();
  await expect.poll(() => machine.exists("../opened") && machine.read("../opened")).toBe(`${leak}/docs\n`);

  model.says(`${">".repeat(20_000)} deep`);
  await send(page, "Nest");
  await expect(page.getByText("> deep")).toBeVisible();

  model.says(`First words ${"and more ".repeat(2000)}`, { chunkSize: 12, latency: 100 });
  await send(page, "Go on");
  await expect(page.getByText("First words")).toBeVisible();
  await button(page, "Stop").click();
  await expect(page.getByText("Stopped because the user stopped it.")).toBeVisible();
  await expect(page.getByText("First words")).toBeVisible();
});

test("an edit shows its diff, and fails closed if the file changed while it waited", async ({ page, machine, model }) => {
  await startInProject(page, model);
  machine.write("a.txt", "one\ntwo\n");
  const edit = ["edit_file", { path: "a.txt", old: "two", new: "three" }];
  model.calls(edit).calls(edit);
  await send(page, "Edit it");
  await expect(page.locator(".diff .added")).toHaveText("+three");
  machine.write("a.txt", "mine\ntwo\n");
  await button(page, "Allow once").click();
  await expect(page.getByRole("alert")).toContainText("changed while it waited");
  await button(page, "Allow once").click();
  await expect(callRow(page, "edit_file").first()).toContainText("failed");
  expect(machine.read("a.txt")).toBe("mine\ntwo\n");
  await callRow(page, "edit_file").first().getByText("a.txt").click();
  await expect(page.getByText("the file changed while the request waited")).toBeVisible();
  await answer(page.getByRole("article"), "Allow once");
  await ended(page);
  expect(machine.read("a.txt")).toBe("mine\nthree\n");
});

test("Stop ends the run, its cards and its processes, and the model hears of that and of expiry", async ({ page, machine, model }) => {
  await startInProject(page, model);
  model.calls(run("sleep 600 & echo $! > pid; wait"), run("touch never"));
  await send(page, "Wait");
  await answer(cardOf(page, "sleep 600"), "Allow once");
  await expect.poll(() => machine.exists("pid") && machine.read("pid")).toMatch(/\d\n/);
  await button(page, "Stop").click();
  await expect(callRow(page, "touch never")).toContainText("cancelled");
  await expect(callRow(page, "sleep 600")).toContainText("stopped");
  const stat = `/proc/${machine.read("pid").trim()}/stat`;
  await expect.poll(() => machine.exists(stat) && !machine.read(stat).includes(") Z ")).toBe(false);

  machine.write("../.byleave/byleave.toml", 'card_timeout = "1s"\n');
  model.calls(run("touch late"));
  await send(page, "Again");
  await expect(page.getByText("OK", { exact: true })).toBeVisible();
  expect(model.results()).toEqual(["interrupted", "cancelled", "expired"].map((word) => expect.stringContaining(word)));
  expect([machine.exists("never"), machine.exists("late")]).toEqual([false, false]);
});

test("a long chat shows its end, and earlier messages on request without losing the place", async ({ page, model }) => {
  await startInProject(page, model);
  for (let reply = 0; reply < 2; reply++) model.calls(...Array.from({ length: 40 }, () => ["list_files", {}]));
  await draft(page).fill("Look around");
  await button(page, "Send").click();
  await expect(page.getByText("OK", { exact: true })).toBeInViewport();
  await button(page, "All chats").click();
  await button(page, /^Look around/).click();
  await expect(page.locator(".call")).toHaveCount(58);
  await expect(page.getByText("OK", { exact: true })).toBeInViewport();
  await button(page, "Show earlier messages").click();
  await expect(page.locator(".call")).toHaveCount(80);
  await expect(page.locator(".call").nth(24)).toBeInViewport();
  await expect(page.locator(".from-user")).not.toBeInViewport();
});

test("“always ask” becomes a rule that outranks Don't ask", async ({ page, machine, model }) => {
  await addConnector(page, machine, "echo", echoServer);
  await addModel(page, model);
  await pick(page, "Mode:", "Don't ask");
  await button(page, "Turn on").click();
  model.calls(["echo__create_item", { n: 1 }]).calls(["restrict", { connector: "echo", tool: "create_item", effect: "ask" }]).calls(["echo__create_item", { n: 2 }]);
  await send(page, "Always ask before you create items");
  await expect(page.getByRole("article")).toContainText("asks every time");
  await expect(button(page, "Always allow")).toHaveCount(0);
  expect(model.results()).toEqual(['{"n":1}', expect.stringContaining("Only the user can lift that")]);
  expect(model.requests.at(-1).tools.map((tool) => tool.function.name)).not.toContain("run_command");
});

test("a mode is pending until the first message, and a chat keeps its own across Settings and a crash", async ({ page, machine, model }) => {
  await startInProject(page, model);
  await expect(button(page, "Mode: Ask before changes Pending")).toBeVisible();
  await button(page, /^Mode:/).click();
  await expect(page.getByRole("menu")).toContainText("No mode skips the card for destructive");
  await page.getByRole("menuitemradio", { name: "Auto-approve file edits" }).click();
  model.calls(["write_file", { path: "one", content: "1" }]).calls(run("npm test")).calls(run("make"));
  await send(page, "First");
  await expect(button(page, "Mode: Auto-approve file edits")).toBeVisible();
  await answer(cardOf(page, "npm test"), "Always allow");
  await expect(cardOf(page, "make")).toBeVisible();
  await goTo(page, "Settings");
  await page.getByRole("radio", { name: /^Plan/ }).click();
  await expect(page.getByRole("radio", { name: /^Plan/ })).toBeChecked();

  await restart(page, machine, "SIGKILL");
  await goTo(page, "Chat");
  await expect(button(page, "Mode: Plan Pending")).toBeVisible();
  await button(page, /^First/).click();
  await expect(page.getByRole("alert")).toHaveText("Byleave quit during this run.");
  model.calls(["write_file", { path: "two", content: "2" }]);
  await send(page, "Second");
  await expect(page.getByText("OK", { exact: true })).toBeVisible();
  expect([machine.read("one"), machine.read("two")]).toEqual(["1", "2"]);

  await draft(page).fill("/permissions");
  await draft(page).press("Enter");
  await expect(button(page, "Revoke npm test")).toBeVisible();
  await expectAccessible(page);
  await button(page, "Revoke npm test").click();
  await expect(button(page, "Undo removing npm test")).toBeVisible();
  await pick(page, "Mode:", "Plan");
  await button(page, "Done").click();
  await expect(button(page, "Mode: Plan")).toBeVisible();
  model.calls(["write_file", { path: "three", content: "3" }]);
  await send(page, "Third");
  await expect(callRow(page, "three")).toContainText("refused");
});

test("chats are renamed, searched and deleted, and stay in their organization and workspace", async ({ page, machine, model }) => {
  await addModel(page, model);
  for (const [question, reply] of [["Fruit", "100% banana"], ["Tools", "100 hammers"]]) {
    model.says(reply);
    await send(page, question);
    await expect(page.getByText(reply)).toBeVisible();
    await button(page, "All chats").click();
  }
  await page.getByRole("searchbox").fill("100%");
  await expect(page.locator(".row-link strong")).toHaveText(["Fruit"]);
  await button(page, /^Fruit/).click();
  await button(page, "More").click();
  await page.getByRole("menuitem", { name: "Rename" }).click();
  await page.getByLabel("Title").fill("Lunch");
  await button(page, "Rename").click();
  await expect(page.getByRole("heading", { name: "Lunch" })).toBeVisible();
  await button(page, "More").click();
  await page.getByRole("menuitem", { name: "Delete" }).click();
  await button(page, "Delete").click();
  await expect(page.locator(".row-link strong")).toHaveText(["Tools"]);

  machine.write("acme.toml", 'organization = "Acme"\nversion = 1\nforbidden_modes = ["bypass"]\n[[workspaces]]\nname = "Finance"\n');
  await machine.byleave("policy", "keygen", "acme.key").status;
  const signing = machine.byleave("policy", "sign", "acme.toml", "--key", "acme.key", "--out", "acme.jws", "--json");
  expect(await signing.status, signing.output).toBe(0);
  await fromMenu(page, "Join with an invitation");
  await page.getByRole("dialog").getByRole("textbox").fill(JSON.parse(signing.output).invitation);
  await button(page, "Continue").click();
  await button(page, "Join").click();
  await expect(button(page, /^Account: Acme/)).toBeVisible();
  await goTo(page, "Chat");
  await button(page, /^Mode:/).click();
  await expect(page.getByRole("menuitemradio", { name: /Don't ask.*Locked by your organization/ })).toBeDisabled();
  await page.keyboard.press("Escape");
  await pick(page, "Workspace", "Finance");
  await send(page, "Budget");
  await button(page, "All chats").click();
  await expect(page.locator(".row-link strong")).toHaveText(["Budget"]);
  await pick(page, "Workspace", "No workspace");
  await expect(page.locator(".row-link")).toHaveCount(0);
});
