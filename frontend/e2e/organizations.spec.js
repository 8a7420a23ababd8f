import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { button, expect, expectAccessible, fromMenu, goTo, Machine, pick, root, test } from "./machine.js";
import { signInWithBrowser, startProvider } from "./provider.js";

async function createAcme(page) {
  await fromMenu(page, "New organization");
  await page.getByLabel("Name").fill("Acme");
  await page.keyboard.press("Enter");
  await expect(button(page, /^Account: Acme/)).toBeVisible();
  await goTo(page, "Organization");
}

async function joinWith(page, invitation) {
  await fromMenu(page, "Join with an invitation");
  await page.getByRole("dialog").getByRole("textbox").fill(invitation);
  await button(page, "Continue").click();
  await expect(page.getByRole("dialog")).toContainText("Join Acme?");
  await expectAccessible(page);
  await button(page, "Join").click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
}

async function signOut(page) {
  await fromMenu(page, "Sign out");
  await button(page, "Sign out").click();
  await expect(page.getByText("You are signed out")).toBeVisible();
}

const part = (page, name) => page.getByRole("radio", { name, exact: true }).check();

/** Signs a policy with the command line, and returns its invitation link. */
async function sign(machine, text, key = "acme.key", out = "acme.jws") {
  if (!machine.exists(key)) await machine.byleave("policy", "keygen", key).status;
  machine.write("acme.toml", `organization = "Acme"\n${text}`);
  const signing = machine.byleave("policy", "sign", "acme.toml", "--key", key, "--out", out, "--json");
  expect(await signing.status, signing.output).toBe(0);
  return JSON.parse(signing.output).invitation;
}

test("a Deny published on one data folder binds a member on another, over Always allow and Don't ask", async ({ page, machine, context }) => {
  const shared = join(machine.home, "shared");
  const publish = async (version) => {
    await part(page, "Publish");
    await page.getByLabel("Folder", { exact: true }).fill(shared);
    await button(page, "Sign and publish").click();
    await expect(page.getByText(`Version ${version} is published`)).toBeVisible();
  };
  await createAcme(page);
  await publish(1);
  await expectAccessible(page);

  const theirs = new Machine();
  try {
    await theirs.start();
    const member = await context.newPage();
    await member.goto(theirs.url);
    await joinWith(member, join(shared, "invitation.toml"));
    const first = theirs.command("npm publish");
    await button(member, "Always allow").click();
    await first;
    await goTo(member, "Sessions");
    await pick(member, "Mode of Claude Code", "Don't ask");
    await button(member, "Turn on").click();
    await expect(button(member, "Mode of Claude Code: Don't ask")).toBeVisible();

    await part(page, "Rules");
    await pick(page, "Effect", "Deny");
    await page.getByLabel("Rule pattern").fill("npm publish");
    await button(page, "Add rule").click();
    await expect(button(page, "Remove the rule for npm publish")).toBeVisible();
    await part(page, "Limits");
    await page.getByRole("checkbox", { name: "Auto-approve file edits" }).click();
    await expect(page.getByRole("checkbox", { name: "Auto-approve file edits" })).not.toBeChecked();
    await expectAccessible(page);
    await publish(2);
    expect((await theirs.command("npm publish")).result).toBe("allowed");

    await goTo(member, "Organization");
    await button(member, "Check now").click();
    await expect(member.getByText("Policy version 2")).toBeVisible();
    expect(await theirs.command("npm publish")).toMatchObject({ result: "refused", message: expect.stringContaining("managed by your organization") });
    await expect(member.getByRole("main")).not.toContainText("npm publish");
    await expectAccessible(member);
    expect(await member.evaluate(() => window.go.desktop.Organization.Overview().then(() => "opened", String))).toContain("only the organization's administrators");
    await goTo(member, "Settings");
    await expect(member.getByRole("radio", { name: /Auto-approve.*Locked by your organization/ })).toBeDisabled();
  } finally {
    await theirs.stop();
  }
});

test("every cell of the organization-by-workspace table, with Mixed", async ({ page, machine }) => {
  await createAcme(page);
  const adding = machine.byleave("connector", "add", "echo", "--", join(root, "build/test/bin/echoserver"));
  await goTo(page, "Needs you");
  await button(page, "Allow once").click();
  await adding.status;
  await goTo(page, "Organization");
  await button(page, "New workspace").click();
  await page.getByLabel("Name").fill("Apps");
  await page.getByLabel("Projects").fill("~/app");
  await button(page, "Save").click();
  await part(page, "Custom");
  await button(page, /^Rule for delete_item/).click();
  await expect(page.getByRole("menuitemradio")).toHaveText(["No rule", "Ask", "Deny"]);
  await page.keyboard.press("Escape");

  const verdict = async (cwd) => {
    const check = machine.byleave("check", "--json");
    check.stdin.end(JSON.stringify({ connector: "echo", tool: { name: "create_item" }, cwd }));
    await check.status;
    const { verdict: said, answers } = JSON.parse(check.output);
    return said === "ask" && answers.includes("always") ? "No rule" : { run: "Allow", ask: "Ask", refuse: "Deny" }[said];
  };
  const set = async (scope, effect) => {
    await pick(page, "Rules of", scope);
    await pick(page, "Rule for create_item", effect);
    await expect(button(page, `Rule for create_item: ${effect}`)).toBeVisible();
  };
  const offered = { "No rule": ["No rule", "Ask", "Deny"], Allow: ["Allow", "Ask", "Deny"], Ask: ["Ask", "Deny"], Deny: ["Deny"] };
  for (const [above, cells] of Object.entries(offered)) {
    await set("The whole organization", above);
    await pick(page, "Rules of", "Workspace: Apps");
    await button(page, /^Rule for create_item/).click();
    await expect(page.getByRole("menuitemradio")).toHaveText(cells);
    await page.keyboard.press("Escape");
    for (const below of cells.toReversed()) {
      await set("Workspace: Apps", below);
      expect([await verdict(machine.project), await verdict("/")]).toEqual([below, above]);
      await pick(page, "Rules of", "The whole organization");
      await expect(page.getByText("Mixed")).toHaveCount(below === above ? 0 : 1);
    }
    for (const looser of ["Allow", "Ask"].filter((effect) => !cells.includes(effect))) {
      const rule = { workspace: "Apps", effect: looser.toLowerCase(), target: "tool", pattern: "echo/create_item" };
      expect(await page.evaluate((forged) => window.go.desktop.Organization.SetRules([forged]).then(() => "taken", String), rule)).toContain("cannot be looser");
    }
  }
  await expectAccessible(page);
});

test("a member's request reaches an administrator on the same device", async ({ page }) => {
  const enterGuest = async (submit) => {
    for (const field of await page.getByLabel(/^Passphrase/).all()) await field.fill("correct horse");
    await button(page, submit).click();
    await expect(button(page, /guest$/).first()).toContainText("Personal");
  };
  await signOut(page);
  await button(page, "New local account").click();
  await page.getByLabel("Name").fill("guest");
  await enterGuest("Create and sign in");
  await signOut(page);
  await button(page, /^Sign in as/).first().click();
  await createAcme(page);
  await part(page, "People");
  await pick(page, "Role of guest", /^Member/);
  await expect(button(page, "Role of guest: Member")).toBeVisible();
  await expectAccessible(page);

  await signOut(page);
  await button(page, "Sign in as guest").click();
  await enterGuest("Sign in");
  await fromMenu(page, "Acme");
  await goTo(page, "Connectors");
  await button(page, "Request a connector").click();
  await page.getByRole("textbox").fill("Linear, to file bugs");
  await button(page, "Send").click();
  await button(page, "Done").click();

  await signOut(page);
  await button(page, /^Sign in as/).first().click();
  await expect(page.getByRole("article", { name: "guest asks for a connector" })).toContainText("Linear, to file bugs");
  await button(page, "Dismiss").click();
  await expect(page.getByText("Nothing needs you")).toBeVisible();
});

test("a member sees a provided connector's rules as locked", async ({ page, machine }) => {
  const server = JSON.stringify(join(root, "build/test/bin/echoserver"));
  await joinWith(page, await sign(machine, `version = 1\n[ask]\ntools = ["echo/get_echo"]\n[[connectors]]\nname = "echo"\ncommand = [${server}]`));
  await machine.mcp("echo")("tools/list");
  await goTo(page, "Connectors");
  await button(page, /^echo/).click();
  await expect(page.getByText("Your organization manages this connector")).toBeVisible();
  await expect(page.getByText("A rule managed by your organization asks every time")).toBeVisible();
  await expect(button(page, "Lock create_item")).toBeDisabled();
  await expect(button(page, /^Rule for|Save rules/)).toHaveCount(0);
});

test("a bad policy leaves the last good one in force, and says why", async ({ page, machine }) => {
  const path = join(machine.project, "acme.jws");
  const link = await sign(machine, "version = 1");
  const old = readFileSync(path);
  await sign(machine, 'version = 2\n[deny]\ncommands = ["ls"]');
  const good = readFileSync(path);
  await sign(machine, "version = 3", "other.key", "forged.jws");
  await joinWith(page, link);
  await goTo(page, "Organization");

  for (const [why, spoil] of Object.entries({
    "its signature does not match": () => writeFileSync(path, machine.read("forged.jws")),
    "its version, 1, is not above 2": () => writeFileSync(path, old),
    "or was cut short": () => writeFileSync(path, good.subarray(0, 80)),
    "it could not be fetched": () => rmSync(path),
  })) {
    spoil();
    await button(page, "Check now").click();
    await expect(page.getByRole("alert")).toContainText(why);
    await expect(page.getByRole("alert")).toContainText("Version 2 stays in force");
    expect((await machine.command("ls")).result).toBe("refused");
  }
  writeFileSync(path, good);
  await button(page, "Check now").click();
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("company sign-in: claims decide the role, offline changes nothing, and sign-out revokes", async ({ page, machine }) => {
  const email = "same@example.com";
  const people = { boss: { email, groups: ["acme"], roles: ["admin"] }, worker: { email, groups: ["acme"] }, stranger: { email } };
  const { provider, stop } = await startProvider({
    clients: [{ client_id: "byleave", application_type: "native", token_endpoint_auth_method: "none", redirect_uris: ["http://127.0.0.1/callback"], grant_types: ["authorization_code", "refresh_token"] }],
    claims: { email: ["email"], profile: ["groups", "roles"] },
    features: { revocation: { enabled: true } },
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId, ...people[accountId] }) }),
  });
  const refreshTokens = [];
  provider.on("refresh_token.saved", (token) => refreshTokens.push(token.jti));
  const signInAs = async (login) => {
    await button(page, "Sign in with Acme").click();
    expect((await signInWithBrowser(page, machine, login)).get("code_challenge_method")).toBe("S256");
  };
  try {
    const claims = 'organization_claim = "groups"\norganization_value = "acme"\nrole_claim = "roles"\nadministrator_role = "admin"';
    await joinWith(page, await sign(machine, `version = 1\n[sign_in]\nissuer = "${provider.issuer}"\nclient_id = "byleave"\n${claims}`));
    await signOut(page);
    await signInAs("stranger");
    await expect(page.getByRole("alert")).toContainText("does not admit this account");

    await signInAs("boss");
    await goTo(page, "Settings");
    await page.getByLabel("Rule pattern").fill("ls");
    await button(page, "Add rule").click();
    await expect(button(page, "Remove the rule for ls")).toBeVisible();
    await goTo(page, "Organization");
    await expect(page.getByRole("radio", { name: "Publish" })).toBeVisible();
    people.boss.roles = [];
    await button(page, "Check now").click();
    await expect(page.getByText("You are a member.")).toBeVisible();
    expect(refreshTokens.some((token) => machine.stored().includes(token))).toBe(false);
    await signOut(page);
    await expect.poll(() => provider.RefreshToken.find(refreshTokens.at(-1))).toBeUndefined();
    expect(machine.exists("../.byleave/secrets/sign-in")).toBe(false);

    // The same email is another person, who has none of the first one's rules.
    await signInAs("worker");
    await goTo(page, "Organization");
    expect((await machine.command("ls")).result).toBe("allowed");
    await (await provider.RefreshToken.find(refreshTokens.at(-1))).destroy();
    await button(page, "Check now").click();
    await expect(page.getByText("You are signed out")).toBeVisible();

    await signInAs("worker");
    await goTo(page, "Organization");
  } finally {
    stop();
  }
  await page.evaluate(() => window.go.desktop.Organization.Refresh());
  expect((await machine.command("ls")).result).toBe("allowed");
});
