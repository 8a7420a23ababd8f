import { ChevronDown } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { useState } from "react";

import { SetConnector, SetRules } from "../../wailsjs/go/desktop/Organization";
import type { org } from "../../wailsjs/go/models";
import { useChange } from "../backend";
import { ruleOptions, ToolRows } from "../connectors/ToolList";
import { Menu, Picker, Segments } from "../ui/fields";
import { Problem } from "../ui/Page";

type Tool = org.ToolView;

const treatments = [
  { value: "", label: "Not provided" },
  { value: "provided", label: "Provided to members" },
  { value: "disabled", label: "Disabled" },
];

const styles = [
  { value: "recommended", label: "Recommended" },
  { value: "custom", label: "Custom" },
];

export function ConnectorRules({ connector, workspace }: { connector: org.ConnectorView; workspace: string }) {
  const [opened, setOpened] = useState(false);
  const treat = useChange((treatment: string) => SetConnector(connector.name, treatment));
  const set = useChange((change: { tools: Tool[]; effect: string }) => SetRules(change.tools.map(({ pattern }) => ({ workspace, effect: change.effect, target: "tool", pattern }))));
  const effectOf = (tool: Tool) => (workspace ? tool.workspaces[workspace] : tool.effect) ?? "";
  const custom = opened || connector.tools.some((tool) => (workspace ? effectOf(tool) !== tool.effect : tool.effect || tool.mixed));

  /** What the page offers for a tool. The backend holds to the same limits. */
  const offered = (tool: Tool, effect: string) =>
    workspace ? effect === tool.effect || effect === "deny" || (effect === "ask" && tool.effect !== "deny") : effect !== "allow" || tool.class === "read" || tool.class === "write";

  function choose(style: string) {
    setOpened(style === "custom");
    if (style === "recommended") set.mutate({ tools: connector.tools, effect: "" });
  }

  return (
    <fieldset className="connector-rules" aria-label={connector.name}>
      <div className="inline-form">
        <h3 className="grow">{connector.name}</h3>
        {!workspace && connector.stale && (
          <button className="button" onClick={() => treat.mutate("provided")}>
            Approve its present tools
          </button>
        )}
        {!workspace && <Picker label="Availability" value={connector.treatment} options={treatments} onChange={treat.mutate} />}
      </div>
      {connector.treatment !== "disabled" && connector.tools.length > 0 && (
        <>
          <div className="inline-form">
            <Segments label={`Rules for ${connector.name}`} value={custom ? "custom" : "recommended"} options={styles} onChange={choose} />
            <span className="grow" />
            <Menu
              trigger={
                <button className="button">
                  Set all <ChevronDown size={14} aria-hidden />
                </button>
              }
            >
              {ruleOptions.map(({ value, label }) => (
                <DropdownMenu.Item key={value} className="menu-item" onSelect={() => set.mutate({ tools: connector.tools.filter((t) => !value || offered(t, value)), effect: value })}>
                  {label}
                </DropdownMenu.Item>
              ))}
            </Menu>
          </div>
          {custom && (
            <ToolRows items={connector.tools} keyOf={(tool) => tool.pattern}>
              {(tool) => (
                <>
                  <p className="grow one-line tool-name">
                    <code>{tool.label}</code>{" "}
                    <span className="small muted" data-class={tool.class}>
                      {tool.class}
                    </span>
                  </p>
                  {!workspace && tool.mixed && (
                    <span className="tag" title={Object.entries(tool.workspaces).map(([name, effect]) => `${name}: ${effect || "no rule"}`).join("\n")}>
                      Mixed
                    </span>
                  )}
                  <Picker
                    label={`Rule for ${tool.label}`}
                    value={effectOf(tool)}
                    options={ruleOptions.filter((o) => o.value === effectOf(tool) || offered(tool, o.value))}
                    onChange={(effect) => set.mutate({ tools: [tool], effect: workspace && effect === tool.effect ? "" : effect })}
                  />
                </>
              )}
            </ToolRows>
          )}
        </>
      )}
      <Problem error={treat.error ?? set.error} />
    </fieldset>
  );
}
