import { ChevronDown } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { useState } from "react";

import * as backend from "../../wailsjs/go/desktop/Connectors";
import { useLive } from "../backend";
import { Checkbox, Menu, SearchField, Segments } from "../ui/fields";
import { Problem, Section } from "../ui/Page";
import { ruleOptions, ToolRow, ToolRows } from "./ToolList";
import { useDraft } from "./useDraft";

const presets = [
  { value: "recommended", label: "Recommended", says: "Reads run, and changes ask." },
  { value: "all", label: "All", says: "Every tool runs, except those that cannot be allowed in advance." },
  { value: "read-only", label: "Read-only", says: "Changes ask every time, in any mode." },
  { value: "none", label: "None", says: "Everything asks every time, future tools too." },
];

export function Permissions({ name, everywhere }: { name: string; everywhere: boolean }) {
  const draft = useDraft(name);
  const [readOnlyEdit, setReadOnlyEdit] = useState<boolean>();
  const [search, setSearch] = useState("");
  const { page } = draft;
  if (!page) return <Problem error={draft.error} />;

  const { tools } = page;
  const approveReadOnly = readOnlyEdit ?? page.approveReadOnly;
  const clean = !page.unsaved && approveReadOnly === page.approveReadOnly;
  const preset = presets.find(({ value }) => value === draft.preset);
  const found = tools.filter((tool) => `${tool.label} ${tool.description}`.toLowerCase().includes(search.trim().toLowerCase()));
  const locked = tools.filter((tool) => tool.locked).length;

  function discard() {
    draft.discard();
    setReadOnlyEdit(undefined);
  }

  return (
    <Section title="Use without approval" lead={`${preset?.says ?? "Custom: each tool has its own rule."}${everywhere ? " Ask and Deny hold in all your organizations." : ""}`}>
      <Segments label="Use without approval" value={preset?.value ?? ""} options={presets} onChange={(value) => draft.edit({ preset: value })} />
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
            <DropdownMenu.Item key={value} className="menu-item" onSelect={() => draft.edit({ tools: found.map((tool) => tool.name), rule: value })}>
              {label}
            </DropdownMenu.Item>
          ))}
        </Menu>
      </div>
      <ToolRows items={found} keyOf={(tool) => tool.name}>
        {(tool) => <ToolRow tool={tool} onSet={(rule) => draft.edit({ tools: [tool.name], rule })} />}
      </ToolRows>
      <Checkbox label="Approve read-only tools, even in Ask for everything" checked={approveReadOnly} onChange={setReadOnlyEdit} />
      <div className="dock">
        <Problem error={draft.error} />
        {page.liftsFuture && <p className="notice">Saving lifts the restriction on this connector’s future tools.</p>}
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
            aria-busy={draft.saving}
            onClick={() => clean || draft.save(approveReadOnly, () => setReadOnlyEdit(undefined))}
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
  return (
    <Section title="Tools" lead="Your organization manages this connector and its rules. You can add stricter ones of your own in Settings.">
      <ToolRows items={page?.tools ?? []} keyOf={(tool) => tool.name}>
        {(tool) => <ToolRow tool={tool} />}
      </ToolRows>
    </Section>
  );
}
