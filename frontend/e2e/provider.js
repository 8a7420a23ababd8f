import { once } from "node:events";
import { createServer } from "node:http";

import Provider from "oidc-provider";

import { expect, freePort } from "./machine.js";

/** Runs a real OpenID provider on loopback. Its sign-in page takes any name. */
export async function startProvider(configuration) {
  const port = await freePort();
  const provider = new Provider(`http://127.0.0.1:${port}`, { cookies: { keys: ["for tests"] }, ...configuration });
  return { provider, stop: await listen(provider.callback(), port) };
}

export async function listen(handler, port) {
  const server = createServer(handler).listen(port, "127.0.0.1");
  await once(server, "listening");
  return () => server.close().closeAllConnections();
}

/** Follows the link that the app last opened, in a browser with no cookies, and signs in there. */
export async function signInWithBrowser(page, machine, login) {
  await expect.poll(() => machine.exists("../opened") && machine.read("../opened")).toMatch(/^http.*\n$/);
  const address = machine.read("../opened").trim();
  machine.write("../opened", "");
  const context = await page.context().browser().newContext();
  const tab = await context.newPage();
  // The provider's pages ask for a web font.
  await tab.route((url) => url.hostname !== "127.0.0.1", (route) => route.abort());
  await tab.goto(address);
  await tab.locator("[name=login]").fill(login);
  await tab.locator("[name=password]").fill("anything");
  await tab.getByRole("button", { name: "Sign-in" }).click();
  await tab.getByRole("button", { name: "Continue" }).click();
  await expect(tab.getByText("go back to Byleave")).toBeVisible();
  await context.close();
  return new URL(address).searchParams;
}
