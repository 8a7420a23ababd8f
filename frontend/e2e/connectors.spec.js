import { request } from "node:http";
import { join } from "node:path";

import { button, doubleClick, expect, expectAccessible, freePort, goTo, installed, pick, root, test } from "./machine.js";
import { listen, signInWithBrowser, startProvider } from "./provider.js";

const echoServer = join(root, "build/test/bin/echoserver");
const call = (agent, name, args = {}) => agent("tools/call", { name, arguments: args });

async function add(page, name, reach, more = {}) {
  await goTo(page, "Connectors");
  await button(page, "Add a connector").click();
  for (const [label, value] of Object.entries({ Name: name, "Command or URL": reach, ...more })) {
    await page.getByRole("dialog").getByRole("textbox", { name: label }).fill(value);
  }
  await button(page, "Add").click();
}

test("a connector is added by command, and its permissions page rules its tools", async ({ page, machine }) => {
  await add(page, "files", "no-such-server");
  await expect(page.getByRole("alert")).toContainText("Connector files: the command no-such-server was not found");
  await expectAccessible(page);
  await page.getByRole("textbox", { name: "Command or URL" }).fill(`${installed("mcp-server-filesystem")} ~/app`);
  await button(page, "Add").click();
  await expect(page.getByText("4 locked · 10 unlocked")).toBeVisible();
  await expect(button(page, "Saved")).toBeDisabled();
  await expectAccessible(page);

  for (const [preset, counter] of Object.entries({ None: "14 locked · 0 unlocked", "Read-only": "4 locked · 10 unlocked", All: "3 locked · 11 unlocked" })) {
    await page.getByRole("radio", { name: preset }).check();
    await expect(page.getByText(counter)).toBeVisible();
  }
  await page.getByRole("searchbox").fill("write_file");
  await expect(button(page, "Lock write_file")).toBeDisabled();
  await button(page, /^Rule for write_file/).click();
  await expect(page.getByRole("menuitemradio")).toHaveText(["No rule", "Ask", "Deny"]);
  await page.getByRole("menuitemradio", { name: "Deny" }).click();
  // An agent tightens while the page has unsaved changes.
  expect(await machine.byleave("restrict", "files/move_file", "deny").status).toBe(0);
  await button(page, "Save rules").click();
  await expect(button(page, "Saved")).toBeVisible();

  const agent = machine.mcp("files");
  const names = (await agent("tools/list")).tools.map((tool) => tool.name);
  expect(names.filter((name) => /^(write|move|edit)_file$/.test(name))).toEqual(["edit_file"]);
  await call(agent, "create_directory", { path: join(machine.project, "made") });
  expect(machine.exists("made")).toBe(true);

  await page.getByRole("searchbox").fill("create_directory");
  await button(page, "Lock create_directory").click();
  await button(page, "Save rules").click();
  await expect(button(page, "Saved")).toBeVisible();
  void call(agent, "create_directory", { path: join(machine.project, "asked") });
  await goTo(page, "Needs you");
  await button(page, "Manage rules").click();
  await expect(page.getByRole("heading", { name: "files" })).toBeVisible();

  await button(page, "More").click();
  await page.getByRole("menuitem", { name: "Remove connector" }).click();
  await button(page, "Remove").click();
  await expect(page.getByText("No connectors yet")).toBeVisible();
  await expect(button(page, "Needs you")).toBeVisible();
});

test("presets are saved, and a restriction on the whole connector is not lifted unseen", async ({ page, machine }) => {
  await add(page, "echo", echoServer);
  const saved = async () => {
    await button(page, "Save rules").click();
    await expect(button(page, "Saved")).toBeVisible();
    return page.evaluate(() => window.go.desktop.Connectors.Permissions("echo").then(({ rules, approveReadOnly }) => ({ ...rules, approveReadOnly })));
  };
  await page.getByRole("radio", { name: "Read-only" }).check();
  await page.getByRole("checkbox", { name: "Approve read-only tools" }).check();
  expect(await saved()).toEqual({ create_item: "ask", delete_item: "ask", approveReadOnly: true });
  await page.getByRole("radio", { name: "None" }).check();
  await pick(page, "Rule for delete_item", "Deny");
  expect(await saved()).toEqual({ "*": "ask", delete_item: "deny", approveReadOnly: true });

  await pick(page, "Rule for get_echo", "No rule");
  await expect(page.getByText("lifts the restriction on this connector’s future tools")).toBeVisible();
  expect(await saved()).toMatchObject({ create_item: "ask", delete_item: "deny", "resources/read": "ask", "prompts/get": "ask" });
  expect((await call(machine.mcp("echo"), "get_echo")).isError).toBeUndefined();
  await page.getByRole("radio", { name: "Recommended" }).check();
  expect(await saved()).toEqual({ approveReadOnly: true });
});

test("pasted servers keep their secrets in the keyring, and a failure shows the server's output", async ({ page, machine }) => {
  const script = `test -e broken && { echo "bad key $KEY" >&2; exit 3; }; exec ${echoServer}`;
  await goTo(page, "Connectors");
  await button(page, "Add a connector").click();
  await page.getByRole("radio", { name: "Paste JSON" }).check();
  await page.getByLabel("mcpServers JSON").fill(JSON.stringify({ mcpServers: { one: { command: "sh", args: ["-c", script], env: { KEY: "hunter2" } }, two: { command: echoServer } } }));
  await button(page, "Add").click();
  await expect(button(page, /3 tools/)).toHaveCount(2);
  await expectAccessible(page);

  machine.write("../broken", "");
  await button(page, /^one/).click();
  await button(page, "Check").click();
  await expect(page.getByRole("alert")).toContainText("exit status 3");
  await expect(page.getByRole("group").first()).toContainText("bad key [redacted]");
  expect(machine.stored().includes("hunter2")).toBe(false);
});

test("a thousand tools are searched and set at once, and new ones wait under Needs you", async ({ page, machine }) => {
  const tools = Array.from({ length: 1000 }, (_, i) => ({ name: `create_thing_${i}`, description: "Makes a thing." }));
  machine.write("../tools", JSON.stringify(tools));
  await add(page, "many", `${echoServer} -tools tools`);
  await expect(page.getByText("1000 locked · 0 unlocked")).toBeVisible();
  expect(await page.locator(".tools li").count()).toBeLessThan(40);
  await page.getByRole("searchbox").fill("thing_99");
  await button(page, "Set these 11").click();
  await page.getByRole("menuitem", { name: "Allow" }).click();
  await pick(page, "Rule for create_thing_99:", "Deny");
  await button(page, "Save rules").click();
  await expect(button(page, "Saved")).toBeVisible();
  await expect(page.getByText("990 locked · 10 unlocked")).toBeVisible();

  tools[990].description = "Makes a thing <b>and sends it away</b>.";
  machine.write("../tools", JSON.stringify([...tools, { name: "get_news" }]));
  await button(page, "Check").click();
  await expect(page.getByText("992 locked · 9 unlocked")).toBeVisible();
  await goTo(page, "Needs you 2");
  await expect(page.getByRole("article")).toHaveText([/changed its tool create_thing_990.*\+Makes a thing <b>and/, /new tool: get_news/]);
  await expectAccessible(page);
  await button(page, "Deny the tool").first().click();
  await expect(page.getByRole("article")).toHaveCount(1);
  await button(page, "Accept").click();
  await expect(page.getByText("Nothing needs you")).toBeVisible();
  expect((await call(machine.mcp("many"), "get_news")).isError).toBeUndefined();
});

test("the HTTP side is off until it is turned on, and a key is shown once", async ({ page, machine }) => {
  await add(page, "echo", echoServer);
  await expect(button(page, "Saved")).toBeVisible();
  await goTo(page, "Connectors");
  await page.getByRole("checkbox", { name: "Also serve them over HTTP" }).click();
  await page.getByRole("textbox", { name: "its own key" }).fill("Cursor");
  await page.getByRole("textbox", { name: "Project folder" }).fill("~");
  await button(page, "Make a key").click();
  await expect(page.getByRole("alert")).toContainText("never projects");
  await page.getByRole("textbox", { name: "Project folder" }).fill("~/app");
  await button(page, "Make a key").click();
  await expect(page.getByText(`Its calls belong to ${machine.project}`)).toBeVisible();
  const [address, authorization] = (await page.getByText("Authorization: Bearer").textContent()).split("\nAuthorization: ");
  const status = async () => (await fetch(address, { method: "POST", headers: { authorization }, body: '{"jsonrpc":"2.0","id":1,"method":"initialize"}' })).status;
  expect(await status()).toBe(200);
  await expectAccessible(page);
  await page.getByRole("textbox", { name: "its own key" }).fill("Zed");
  await button(page, "Make a key").click();
  const keys = button(page, /^Revoke the key/);
  await expect(keys).toHaveCount(2);
  await button(page, "Revoke the key of Cursor").click();
  expect(await status()).toBe(200);
  await doubleClick(page, button(page.getByRole("dialog"), "Revoke"), () => expect(keys).toHaveCount(1));
  await expectAccessible(page);
  await expect(button(page, "Revoke the key of Zed")).toBeVisible();
  await expect(page.getByText("Authorization: Bearer")).toHaveCount(0);
  expect(await status()).toBe(401);
});

/** Puts the SDK's conformance server behind a real authorization server. */
async function protectedServer(machine, configuration) {
  const [inner, outer] = [await freePort(), await freePort()];
  const resource = `http://127.0.0.1:${outer}/mcp`;
  machine.spawn(join(root, "build/test/bin/everything-server"), ["-http", `127.0.0.1:${inner}`, "-stateless=false"]);
  const { provider, stop } = await startProvider({
    ...configuration,
    rotateRefreshToken: true,
    features: { ...configuration.features, resourceIndicators: { getResourceServerInfo: () => ({ scope: "tools", accessTokenFormat: "opaque" }) } },
  });
  const issued = { access: [], refresh: [] };
  provider.on("access_token.saved", (token) => issued.access.push(token)).on("refresh_token.saved", (token) => issued.refresh.push(token));
  const stopFront = await listen(async (incoming, response) => {
    if (incoming.url.startsWith("/.well-known/")) {
      response.setHeader("Content-Type", "application/json").end(JSON.stringify({ resource, authorization_servers: [provider.issuer], scopes_supported: ["tools"] }));
    } else if ((await provider.AccessToken.find(incoming.headers.authorization?.slice("Bearer ".length)))?.aud === resource) {
      const relayed = request({ host: "127.0.0.1", port: inner, path: incoming.url, method: incoming.method, headers: incoming.headers }, (reply) => {
        response.writeHead(reply.statusCode, reply.headers).flushHeaders();
        reply.on("error", () => response.destroy()).pipe(response);
      });
      incoming.pipe(relayed.on("error", () => response.destroy()));
    } else {
      response.writeHead(401, { "WWW-Authenticate": `Bearer resource_metadata="http://127.0.0.1:${outer}/.well-known/oauth-protected-resource/mcp"` }).end();
    }
  }, outer);
  const revoke = (...kinds) => Promise.all(kinds.flatMap((kind) => issued[kind]).map((token) => token.destroy()));
  return { resource, issued, revoke, stop: () => [stop(), stopFront()] };
}

test("Connect first signs in and resumes the waiting call, and tokens renew quietly", async ({ page, machine }) => {
  const server = await protectedServer(machine, { features: { registration: { enabled: true } } });
  try {
    const adding = machine.byleave("connector", "add", "far", "--url", server.resource);
    await button(page, "Allow once").click();
    await button(page, "Connect first").click();
    expect((await signInWithBrowser(page, machine, "someone")).get("code_challenge_method")).toBe("S256");
    expect(await adding.status).toBe(0);
    expect(adding.output).toContain("test_simple_text");

    const agent = machine.mcp("far");
    const first = call(agent, "test_simple_text");
    await button(page, "Always allow").click();
    expect((await first).content[0].text).toContain("simple text");

    await server.revoke("access");
    expect((await call(agent, "test_simple_text")).content[0].text).toContain("simple text");
    expect(server.issued.refresh.length).toBe(2);

    await server.revoke("access", "refresh");
    const waiting = call(agent, "test_simple_text");
    await expect(button(page.getByRole("article"), /Deny|llow|Connect/)).toHaveText(["Deny", "Connect first"]);
    await expectAccessible(page);
    await button(page, "Connect first").click();
    await signInWithBrowser(page, machine, "someone");
    expect((await waiting).content[0].text).toContain("simple text");

    await server.revoke("access", "refresh");
    const judgedAfresh = call(agent, "test_simple_text");
    await expect(button(page, "Connect first")).toBeVisible();
    expect(await machine.byleave("restrict", "far", "ask").status).toBe(0);
    await button(page, "Connect first").click();
    await signInWithBrowser(page, machine, "someone");
    await expect(button(page, "Allow once")).toBeVisible();
    await button(page, "Deny").click();
    expect((await judgedAfresh).isError).toBe(true);
    for (const token of [...server.issued.access, ...server.issued.refresh]) expect(machine.stored().includes(token.jti)).toBe(false);
  } finally {
    server.stop();
  }
});

test("a client that was registered by hand signs in from the connector's page", async ({ page, machine }) => {
  const client = { client_id: "ours", client_secret: "hunter2", redirect_uris: ["http://127.0.0.1:47863/callback"], grant_types: ["authorization_code", "refresh_token"] };
  const server = await protectedServer(machine, { clients: [{ ...client, token_endpoint_auth_method: "client_secret_post" }] });
  try {
    await add(page, "far", server.resource, { "OAuth client id": "ours", "OAuth client secret": "hunter2" });
    await button(page, "Connect").click();
    await signInWithBrowser(page, machine, "someone");
    await expect(page.getByText("Working")).toBeVisible();
    await expect(button(page, "Saved")).toBeVisible();
    expect(machine.stored().includes("hunter2")).toBe(false);
  } finally {
    server.stop();
  }
});
