import { join } from "node:path";

import { LLMock } from "@copilotkit/aimock";

import { test as base, button, expect, goTo, root } from "./machine.js";

export const key = "sk-scripted-4fj29dk3";
export const echoServer = join(root, "build/test/bin/echoserver");

/** A scripted model on loopback, in both wire formats. It gives the queued replies in order, and then "OK". */
class Model {
  server = new LLMock({ host: "127.0.0.1", port: 0, auth: { apiKeys: [key] } });
  queue = [];
  /** What it was sent, in the OpenAI shape whatever the format. */
  requests = [];

  async start() {
    this.#add({ response: { content: "OK" }, match: { model: "scripted", predicate: () => this.queue.length === 0 } });
    this.url = await this.server.start();
  }

  #add({ response, ...fixture }) {
    this.server.addFixture({
      ...fixture,
      response: (request) => {
        this.requests.push(request);
        this.queue.shift();
        return typeof response === "function" ? response(request) : response;
      },
    });
  }

  replies(response, options) {
    const turn = Symbol("turn");
    this.queue.push(turn);
    this.#add({ response, match: { predicate: () => this.queue[0] === turn }, ...options });
    return this;
  }

  says = (content, options) => this.replies({ content }, options);
  calls = (...calls) => this.replies(toolCalls(...calls));
  fails = (status, message) => this.replies({ status, error: { message } });

  /** The results of calls in the last request. */
  results = () => this.requests.at(-1).messages.filter(({ role }) => role === "tool").map(({ content }) => content);
}

export const toolCalls = (...calls) => ({ toolCalls: calls.map(([name, args]) => ({ name, arguments: typeof args === "string" ? args : JSON.stringify(args) })) });

export const test = base.extend({
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  model: async ({}, provide) => {
    const model = new Model();
    await model.start();
    await provide(model);
    await model.server.stop();
  },
});

export async function fillEndpoint(page, model, format, secret = key) {
  await page.getByRole("radio", { name: format, exact: true }).check();
  await page.getByLabel("Address").fill(`${model.url}/v1`);
  await page.getByLabel("API key").fill(secret);
  await button(page, "List models").click();
}

export async function addModel(page, model, format = "OpenAI") {
  await goTo(page, "Chat");
  await button(page, "Add a model").click();
  await fillEndpoint(page, model, format);
  await page.getByRole("radio", { name: "scripted" }).check();
  await button(page, "Test and save").click();
  await expect(button(page, "Model: scripted")).toBeVisible();
}

/** A card ignores clicks while it is new, and says so, which Playwright waits out. */
export async function answer(card, label) {
  await expect(async () => {
    await button(card, label).click({ timeout: 2000 });
    await expect(card).toHaveCount(0, { timeout: 2000 });
  }).toPass();
}

export async function addConnector(page, machine, name, ...command) {
  await goTo(page, "Needs you");
  const adding = machine.byleave("connector", "add", name, "--", ...command);
  await answer(page.getByRole("article"), "Allow once");
  expect(await adding.status, adding.output).toBe(0);
}

/** Ends the app with a signal, runs `meanwhile`, and starts it again on the same data. */
export async function restart(page, machine, signal, meanwhile) {
  const app = machine.children.findLast((child) => child.spawnfile.endsWith("byleave-dev"));
  await page.goto("about:blank");
  process.kill(app.pid, signal);
  await app.exited;
  await meanwhile?.();
  machine.spawn(app.spawnfile, ["--background"], { env: { ...machine.env, devserver: new URL(machine.url).host, assetdir: join(root, "frontend/dist") } });
  await expect(() => page.goto(machine.url)).toPass({ intervals: [100] });
}

export const callRow = (page, text) => page.locator("details.call:not(.run)").filter({ hasText: text });
