type Words = Record<string, string>;

export const classes: Words = { read: "Read", write: "Write", device: "Device", destructive: "Destructive" };

export const results: Words = {
  allowed: "Allowed",
  denied: "Denied",
  refused: "Refused",
  expired: "Expired",
  cancelled: "Cancelled",
  held: "Held",
  changed: "Changed",
};

export const answers: Words = { deny: "Deny", once: "Allow once", session: "Allow for this session", project: "Allow in this project", always: "Always allow" };

export const deciders: Words = {
  person: "You",
  gate: "Byleave",
  mode: "The mode",
  choice: "A remembered choice",
  routine: "The routine's plan",
  machine: "This machine's policy",
  organization: "The organization's policy",
  workspace: "A workspace rule",
  owner: "The connector's rule",
  user: "Your rule",
  sandbox: "The sandbox",
};

export const outcomes: Words = { succeeded: "The call succeeded", failed: "The call failed", interrupted: "The call was interrupted" };
