import { ChevronDown } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { useState } from "react";

import * as backend from "../../wailsjs/go/desktop/Connectors";
import { useChange, useLive } from "../backend";
import { Checkbox, Menu, SearchField, Segments } from "../ui/fields";
import { Problem, Section } from "../ui/Page";
import { applied, difference, every, isLocked, presets, type Rules, withRule } from "./rules";
import { ruleOptions, ToolRow, ToolRows } from "./ToolList";

export function Permissions({ name, everywhere }: { name: string; everywhere: boolean }) {
  const page = useLive("permissions", backend.Permissions, name);
  // Only the changes are held, so rules that arrive meanwhile show through and are not saved over.
  const [edits, setEdits] = useState<Rules>(new Map());
  const [readOnlyEdit, setReadOnlyEdit] = useState<boolean>();
  const [search, setSearch] = useState("");
  const save = useChange((changes: { rules: Record<string, string>; approveReadOnly: boolean }) => backend.SavePermissions(name, changes));
  if (!page.data) return <Problem error={page.error} />;

  const { tools } = page.data;
  const saved = new Map(Object.entries(page.data.rules));
  const rules = applied(saved, edits);
  const changes = difference(saved, rules);
  const approveReadOnly = readOnlyEdit ?? page.data.approveReadOnly;
  const clean = changes.size === 0 && approveReadOnly === page.data.approveReadOnly;
  const setRules = (next: Rules) => setEdits(difference(saved, next));
  const preset = presets.find((p) => difference(rules, p.rules(tools)).size === 0);
  const found = tools.filter((tool) => `${tool.label} ${tool.description}`.toLowerCase().includes(search.trim().toLowerCase()));
  const locked = tools.filter((tool) => isLocked(rules, tool)).length;

  function discard() {
    setEdits(new Map());
    setReadOnlyEdit(undefined);
  }

  return (
    <Section title="Use without approval" lead={`${preset?.says ?? "Custom: each tool has its own rule."}${everywhere ? " Ask and Deny hold in all your organizations." : ""}`}>
      <Segments label="Use without approval" value={preset?.value ?? ""} options={presets} onChange={(value) => setRules(presets.find((p) => p.value === value)!.rules(tools))} />
      <div className="inline-form">
        <SearchField label="Search tools" value={search} onChange={setSearch} />
        <Menu
          trigger={
            <button className="button">
              {search ? `Set these ${found.length}` : "Set all"} <ChevronDown size={14} aria-hidden />
            </button>
          }
        >
          {ruleOptions.map(({ value, label }) => (
            <DropdownMenu.Item key={value} className="menu-item" onSelect={() => setRules(withRule(rules, tools, found, value))}>
              {label}
            </DropdownMenu.Item>
          ))}
        </Menu>
      </div>
      <ToolRows items={found} keyOf={(tool) => tool.name}>
        {(tool) => <ToolRow tool={tool} rules={rules} onSet={(rule) => setRules(withRule(rules, tools, [tool], rule))} />}
      </ToolRows>
      <Checkbox label="Approve read-only tools, even in Ask for everything" checked={approveReadOnly} onChange={setReadOnlyEdit} />
      <div className="dock">
        <Problem error={save.error} />
        {saved.has(every) && !rules.has(every) && <p className="notice">Saving lifts the restriction on this connector’s future tools.</p>}
        <div className="dock-row">
          <output className="grow muted">
            {locked} locked · {tools.length - locked} unlocked
          </output>
          {!clean && (
            <button className="button quiet" onClick={discard}>
              Discard
            </button>
          )}
          <button
            className={clean ? "button" : "button solid"}
            aria-disabled={clean}
            aria-busy={save.isPending}
            onClick={() => clean || save.mutate({ rules: Object.fromEntries(changes), approveReadOnly }, { onSuccess: discard })}
          >
            {clean ? "Saved" : "Save rules"}
          </button>
        </div>
      </div>
    </Section>
  );
}

/** The tools of a connector that the organization provides, whose rules are not the member's to change. */
export function ManagedPermissions({ name }: { name: string }) {
  const page = useLive("permissions", backend.Permissions, name).data;
  const rules = new Map(Object.entries(page?.rules ?? {}));
  return (
    <Section title="Tools" lead="Your organization manages this connector and its rules. You can add stricter ones of your own in Settings.">
      <ToolRows items={page?.tools ?? []} keyOf={(tool) => tool.name}>
        {(tool) => <ToolRow tool={tool} rules={rules} />}
      </ToolRows>
    </Section>
  );
}
