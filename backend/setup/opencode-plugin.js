// Written by `byleave setup`, which replaces any changes. `byleave setup opencode --undo` removes it.
// OpenCode skips a plugin that throws while it loads, so nothing here runs before the first call.
import { spawn } from "node:child_process";

const hook = ["byleave", "hook", "opencode"];

// These prompts guard OpenCode's own limits, which no answer in Byleave lifts.
const keptPrompts = ["external_directory", "doom_loop"];

export const Byleave = async ({ client, directory }) => {
  let servers = [];
  const sessions = new Map();

  function session(id) {
    if (!sessions.has(id)) sessions.set(id, { cancel: new AbortController(), allowed: new Set() });
    return sessions.get(id);
  }

  // Resolves to what the hook printed, and only if it exits with 0.
  const tell = (message, signal, ...options) =>
    new Promise((resolve, reject) => {
      const failed = (why) => new Error(`Byleave could not check this (${why}), so it did not run. Ask the user to run: byleave doctor`);
      const child = spawn(hook[0], [...hook.slice(1), ...options], { signal, windowsHide: true });
      const printed = { stdout: "", stderr: "" };
      for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (text) => (printed[name] += text));
      child.on("error", (error) => reject(failed(error.message)));
      child.on("close", (status, killedBy) => {
        if (status === 0) resolve(printed.stdout);
        else reject(status === 2 ? new Error(printed.stderr.trim()) : failed(killedBy ?? `exit status ${status}`));
      });
      child.stdin.on("error", () => {}).end(JSON.stringify({ ...message, directory, servers, pid: process.pid }));
    });

  return {
    config: async (config) => {
      servers = Object.keys(config.mcp ?? {});
    },
    "tool.execute.before": async (input, output) => {
      const { cancel, allowed } = session(input.sessionID);
      allowed.delete(input.callID);
      // Bookkeeping passes in silence, and keeps whatever prompt OpenCode has for it.
      const answer = JSON.parse((await tell({ input, output, rewrites: true }, cancel.signal)) || "null");
      if (answer?.command) output.args.command = answer.command;
      if (answer && !answer.keepsPrompt) allowed.add(input.callID);
    },
    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID ?? properties?.info?.id;
      if (type === "permission.asked" && sessions.get(id)?.allowed.has(properties.tool?.callID) && !keptPrompts.includes(properties.permission)) {
        await client.postSessionIdPermissionsPermissionId({ path: { id, permissionID: properties.id }, body: { response: "once" } }).catch(() => {});
      }
      if (type === "session.idle" && sessions.has(id)) tell({ input: { sessionID: id }, idle: true }, undefined, "--turn-end").catch(() => {});
      // A session goes idle when the person interrupts it, and its cards should go too.
      if (type === "session.idle" || type === "session.deleted") {
        sessions.get(id)?.cancel.abort();
        sessions.delete(id);
      }
      if (type === "session.deleted") await tell({ input: { sessionID: id }, ended: true }).catch(() => {});
    },
  };
};
