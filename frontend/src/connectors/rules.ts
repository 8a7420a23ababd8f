import type { connector } from "../../wailsjs/go/models";

type Tool = connector.ToolPermission;

/** Each tool's rule: "allow", "ask" or "deny". A tool with none is absent, and "*" is every tool, future ones too. */
export type Rules = ReadonlyMap<string, string>;

export const every = "*";

/** A rule on every tool also covers these requests, which are judged as tools of these names. */
const otherRequests = ["resources/read", "prompts/get", "resources/list", "resources/templates/list", "prompts/list"];

/** The rule that holds for a tool. One on every tool outranks an Allow. */
export function ruleOf(rules: Rules, tool: Tool): string {
  const own = rules.get(tool.name) ?? "";
  return own === "deny" ? own : (rules.get(every) ?? own);
}

/** Whether a tool needs approval, or cannot run at all, in the default mode. */
export function isLocked(rules: Rules, tool: Tool): boolean {
  const rule = ruleOf(rules, tool);
  return !!tool.imposed || (rule ? rule !== "allow" : tool.class !== "read");
}

/** Sets the rule of some tools. If that loosens a rule on every tool, it is first spelled out, so that the others keep it. */
export function withRule(rules: Rules, all: Tool[], chosen: Tool[], rule: string): Rules {
  const next = new Map(rules);
  const onEvery = rules.get(every);
  if (onEvery && rule !== onEvery && rule !== "deny") {
    next.delete(every);
    for (const tool of all) next.set(tool.name, ruleOf(rules, tool));
    for (const name of otherRequests) if (!next.has(name)) next.set(name, onEvery);
  }
  for (const tool of chosen) {
    if (rule === "") next.delete(tool.name);
    else if (rule !== "allow" || !tool.noAllow) next.set(tool.name, rule);
  }
  return next;
}

const each = (tools: Tool[], rule: string): Rules => new Map(tools.map((tool) => [tool.name, rule]));

export const presets = [
  { value: "recommended", label: "Recommended", says: "Reads run, and changes ask.", rules: (): Rules => new Map() },
  { value: "all", label: "All", says: "Every tool runs, except destructive ones.", rules: (tools: Tool[]) => each(tools.filter((t) => !t.noAllow), "allow") },
  { value: "read-only", label: "Read-only", says: "Changes ask every time, in any mode.", rules: (tools: Tool[]) => each(tools.filter((t) => t.class !== "read"), "ask") },
  { value: "none", label: "None", says: "Everything asks every time, future tools too.", rules: (): Rules => new Map([[every, "ask"]]) },
];

/** What must change to turn one set of rules into another; "" removes a rule. */
export function difference(from: Rules, to: Rules): Map<string, string> {
  const names = new Set([...from.keys(), ...to.keys()]);
  return new Map([...names].filter((name) => from.get(name) !== to.get(name)).map((name) => [name, to.get(name) ?? ""]));
}

export function applied(rules: Rules, changes: Rules): Rules {
  return new Map([...new Map([...rules, ...changes])].filter(([, rule]) => rule));
}
