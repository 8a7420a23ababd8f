import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";

import { test as base, expect } from "@playwright/test";
import axe from "axe-core";

export { expect };

export const root = resolve(import.meta.dirname, "../..");
export const installed = (name) => join(root, "backend/acceptance/node_modules/.bin", name);

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** A scratch home with its own session bus and keyring, running the real backend behind Wails' dev server. */
export class Machine {
  home = realpathSync(mkdtempSync(join(tmpdir(), "byleave-")));
  project = join(this.home, "app");
  children = [];
  env = {
    PATH: process.env.PATH,
    DISPLAY: process.env.DISPLAY,
    XAUTHORITY: process.env.XAUTHORITY,
    HOME: this.home,
    XDG_RUNTIME_DIR: this.home,
    DBUS_SESSION_BUS_ADDRESS: `unix:path=${this.home}/bus`,
    NO_AT_BRIDGE: "1",
  };

  async start() {
    execFileSync("git", ["init", "-q", this.project], { env: this.env });
    this.spawn("dbus-daemon", ["--session", "--nofork", `--address=${this.env.DBUS_SESSION_BUS_ADDRESS}`]);
    await expect.poll(() => existsSync(join(this.home, "bus"))).toBe(true);
    this.spawn("gnome-keyring-daemon", ["--foreground", "--unlock", "--components=secrets"]).stdin.end("passphrase");
    // Links that the app opens land in this file and not in a browser.
    this.write(join(this.home, "bin/xdg-open"), `#!/bin/sh\necho "$1" >> "$HOME/opened"\n`, 0o700);
    await this.startApp();
  }

  async startApp() {
    const address = `127.0.0.1:${await freePort()}`;
    this.url = `http://${address}`;
    this.app = this.spawn(join(root, "build/test/byleave-dev"), ["--background"], {
      env: { ...this.env, PATH: `${this.home}/bin:${this.env.PATH}`, devserver: address, assetdir: join(root, "frontend/dist") },
    });
    await expect.poll(() => fetch(this.url).then((response) => response.ok, () => false), { intervals: [50], timeout: 60_000 }).toBe(true);
  }

  async crashAndRestart() {
    process.kill(-this.app.pid, "SIGKILL");
    await this.app.exited;
    await this.startApp();
  }

  spawn(program, args, options) {
    const child = spawn(program, args, { cwd: this.project, env: this.env, detached: true, ...options });
    child.output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (child.output += data));
    child.exited = once(child, "exit");
    child.status = once(child, "close").then(([status]) => status);
    this.children.push(child);
    return child;
  }

  byleave = (...args) => this.spawn(join(root, "build/bin/byleave"), args);
  run = (...argv) => this.byleave("run", "--", ...argv);
  exists = (name) => existsSync(resolve(this.project, name));
  read = (name) => readFileSync(resolve(this.project, name), "utf8");

  write(name, text, mode) {
    const path = resolve(this.project, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { mode });
  }

  /** Asks the gate on its socket, as a hook does, and resolves to the outcome. */
  async ask(action, caller = {}) {
    const socket = connect(join(this.home, ".byleave/byleave.sock"));
    const request = { op: "ask", caller: { agent: "Claude Code", folder: this.project, ...caller }, action: { cwd: this.project, ...action } };
    socket.on("error", () => socket.destroy()).write(`${JSON.stringify(request)}\n`);
    for await (const line of createInterface(socket)) {
      if (JSON.parse(line).outcome) return JSON.parse(line).outcome;
    }
    return undefined;
  }

  command = (command, caller) => this.ask({ kind: "command", command }, caller);

  /** Starts `byleave mcp`, and returns a function that makes a request and resolves to its result. */
  mcp(...args) {
    const agent = this.byleave("mcp", ...args);
    const waiting = new Map();
    createInterface(agent.stdout).on("line", (line) => {
      const { id, result, error } = JSON.parse(line);
      waiting.get(id)?.(result ?? error);
    });
    const request = (method, params) =>
      new Promise((settle) => {
        waiting.set(waiting.size, settle);
        agent.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: waiting.size - 1, method, params })}\n`);
      });
    const greeted = request("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "claude-code", version: "1" } });
    return (method, params) => greeted.then(() => request(method, params));
  }

  /** Every byte in the data folder. */
  stored = () => execFileSync("find", [join(this.home, ".byleave"), "-type", "f", "-exec", "cat", "{}", "+"], { maxBuffer: 1 << 28 });

  async stop() {
    for (const child of this.children.toReversed()) {
      if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL");
      await child.exited;
    }
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }
}

export const test = base.extend({
  machine: [
    async ({ page }, provide) => {
      const machine = new Machine();
      try {
        await machine.start();
        await page.goto(machine.url);
        await expect(page.getByRole("heading", { name: "Needs you", exact: true })).toBeVisible();
        await provide(machine);
      } finally {
        await machine.stop();
      }
    },
    { auto: true },
  ],
});

export const button = (scope, name) => scope.getByRole("button", { name, exact: typeof name === "string" });

export async function fromMenu(page, name) {
  await button(page, /^Account/).click();
  await page.getByRole("menu").getByText(name).click();
}

export async function pick(page, label, option) {
  await button(page, new RegExp(`^${label}`)).click();
  await page.getByRole("menuitemradio", { name: option }).click();
}

export const goTo = (page, name) => page.getByRole("navigation").getByRole("button", { name }).click();

/** A double click slow enough for the page to change between its halves. */
export async function doubleClick(page, target, changed) {
  await target.click();
  await changed();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
}

/** Checks what is on the screen with axe, in light and in dark. */
export async function expectAccessible(page) {
  await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate(() => {
      // Cards are one tab stop: the arrow keys reach the others, and Tab then reaches what scrolls in them.
      window.axe.configure({ rules: [{ id: "scrollable-region-focusable", selector: "*:not(select, textarea, .card[tabindex='-1'] *)" }] });
      return window.axe.run({ exclude: ["#wails-spinner"] });
    });
    expect(violations.map((v) => `${colorScheme}: ${v.id}: ${v.nodes.map((n) => n.html).join(" ")}`)).toEqual([]);
  }
}
