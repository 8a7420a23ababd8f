import { useQueries } from "@tanstack/react-query";
import { TriangleAlert } from "lucide-react";
import { useState } from "react";

import * as connectors from "../../wailsjs/go/desktop/Connectors";
import type { connector, store } from "../../wailsjs/go/models";
import { useChange, useLive } from "../backend";
import { ToolRow, ToolRows } from "../connectors/ToolList";
import { Checkbox, SearchField, TextArea } from "../ui/fields";
import { Problem } from "../ui/Page";

const useConnectors = () => useLive("connectors", connectors.List).data?.filter((c) => !c.adding) ?? [];

type Props = { writes: store.Writes; hasFolder: boolean; onChange: (writes: store.Writes) => void };

export function WriteFields({ writes, hasFolder, onChange }: Props) {
  const all = useConnectors();
  const [search, setSearch] = useState("");
  const tick = (name: string, on: boolean) => onChange({ ...writes, tools: [...writes.tools.filter((tool) => tool !== name), ...(on ? [name] : [])] });
  const orphans = writes.tools.filter((tool) => !all.some(({ name }) => tool.startsWith(`${name}/`)));
  return (
    <>
      {all.length > 0 && <SearchField label="Search tools" value={search} onChange={setSearch} />}
      {all.map((c) => (
        <ConnectorTools key={c.name} connector={c} search={search} listed={writes.tools} onTick={tick} />
      ))}
      {orphans.map((tool) => (
        <Checkbox key={tool} label={`${tool} (its connector is gone)`} checked onChange={() => tick(tool, false)} />
      ))}
      {all.length > 0 && <p className="muted small">A tool's lock and rule belong to its connector. They save at once, and hold for every agent.</p>}
      {(hasFolder || writes.projectEdits || writes.commands.some(Boolean)) && (
        <>
          <TextArea label="Commands, one on each line" rows={3} placeholder="npm test *" value={writes.commands.join("\n")} onChange={(text) => onChange({ ...writes, commands: text.split("\n") })} />
          <Checkbox label="Edit files in the project folder" checked={writes.projectEdits} onChange={(projectEdits) => onChange({ ...writes, projectEdits })} />
        </>
      )}
      <Warnings writes={writes} />
    </>
  );
}

type ToolsProps = { connector: connector.Summary; search: string; listed: string[]; onTick: (name: string, on: boolean) => void };

function ConnectorTools({ connector: { name, provided }, search, listed, onTick }: ToolsProps) {
  const page = useLive("permissions", connectors.Permissions, name).data;
  const save = useChange(async (edit: connector.PermissionEdit) =>
    connectors.SavePermissions(name, { rules: await connectors.EditPermissions(name, {}, edit), approveReadOnly: page!.approveReadOnly }),
  );
  if (!page) return null;
  const found = page.tools.filter((tool) => `${name}/${tool.label}`.toLowerCase().includes(search.trim().toLowerCase()));
  const writesFirst = found.toSorted((a, b) => Number(a.class === "read") - Number(b.class === "read"));
  if (found.length === 0) return null;
  return (
    <div className="routine-tools">
      <strong>{name}</strong>
      <ToolRows items={writesFirst} keyOf={(tool) => tool.name}>
        {(tool) => (
          <>
            <input
              type="checkbox"
              aria-label={`List ${name}/${tool.label}`}
              disabled={tool.class === "read"}
              checked={tool.class === "read" || listed.includes(`${name}/${tool.name}`)}
              onChange={(event) => onTick(`${name}/${tool.name}`, event.target.checked)}
            />
            <ToolRow tool={tool} onSet={provided || page.rules["*"] ? undefined : (rule) => save.mutate({ tools: [tool.name], rule })} />
          </>
        )}
      </ToolRows>
      <Problem error={save.error} />
    </div>
  );
}

/** Names the listed tools that will not run by themselves. */
export function Warnings({ writes }: { writes: store.Writes }) {
  const names = useConnectors().map(({ name }) => name);
  const pages = useQueries({ queries: names.map((name) => ({ queryKey: ["live", "permissions", name], queryFn: () => connectors.Permissions(name) })) });
  const warnings = pages.flatMap(({ data }, index) => {
    return (data?.tools ?? []).flatMap((tool) => {
      if (!writes.tools.includes(`${names[index]}/${tool.name}`)) return [];
      const name = `${names[index]}/${tool.label}`;
      if (tool.holds === "deny") return `${name} is denied, so it will be refused.`;
      if (tool.class !== "write") return `${name} is ${tool.class}, so each call will be held for you under Needs you.`;
      return tool.holds === "ask" ? `${name} is set to Ask, so each call will be held for you under Needs you.` : [];
    });
  });
  return warnings.map((warning) => (
    <p key={warning} className="problem caution">
      <TriangleAlert size={15} aria-hidden />
      {warning}
    </p>
  ));
}

export function WriteList({ writes }: { writes: store.Writes }) {
  const commands = [...new Set(writes.commands.filter((command) => command.trim()))];
  return (
    <ul className="bullets">
      <li>Read, except what is private or under a rule</li>
      {writes.tools.map((tool) => (
        <li key={tool}>
          Call <code>{tool}</code>
        </li>
      ))}
      {commands.map((command) => (
        <li key={command}>
          Run <code>{command}</code>
        </li>
      ))}
      {writes.projectEdits && <li>Edit files in the project folder</li>}
    </ul>
  );
}
