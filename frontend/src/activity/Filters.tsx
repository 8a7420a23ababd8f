import type { audit, client } from "../../wailsjs/go/models";
import { folderName, visiblePath } from "../format";
import { type Option, Picker, SearchField } from "../ui/fields";
import { classes, results } from "./words";

export const noFilter = { text: "", agent: "", connector: "", project: "", class: "", result: "", hours: "" };

type Picked = typeof noFilter;

export function toFilter({ hours, ...exact }: Picked): client.Filter {
  return { ...exact, since: hours ? Date.now() - Number(hours) * 3_600_000 : 0 };
}

const periods = { 1: "Last hour", 24: "Last 24 hours", 168: "Last 7 days", 720: "Last 30 days" };

const labelled = (labels: Record<string, string>) => Object.entries(labels).map(([value, label]) => ({ value, label }));
const named = (names: string[] = []) => names.map((value) => ({ value, label: value }));

/** A project goes by its folder's name, unless two share that. */
function projects(paths: string[] = []): Option[] {
  const names = paths.map(folderName);
  return paths.map((value) => ({ value, label: names.indexOf(folderName(value)) === names.lastIndexOf(folderName(value)) ? folderName(value) : visiblePath(value) }));
}

export function Filters({ picked, summary, onChange }: { picked: Picked; summary?: audit.Summary; onChange: (picked: Picked) => void }) {
  const pickers = [
    ["hours", "Time", labelled(periods)],
    ["agent", "Agent", named(summary?.agents)],
    ["connector", "Connector", named(summary?.connectors)],
    ["project", "Project", projects(summary?.projects)],
    ["class", "Class", labelled(classes)],
    ["result", "Result", labelled(results)],
  ] as const;
  return (
    <search className="log-filters">
      <SearchField label="Search activity" value={picked.text} onChange={(text) => onChange({ ...picked, text })} />
      {pickers.map(
        ([field, label, options]) =>
          options.length > 0 && (
            <Picker
              key={field}
              label={label}
              value={picked[field]}
              options={[{ value: "", label: `Any ${label.toLowerCase()}` }, ...options]}
              onChange={(value) => onChange({ ...picked, [field]: value })}
            />
          ),
      )}
      {Object.values(picked).some(Boolean) && (
        <button className="button quiet" onClick={() => onChange(noFilter)}>
          Clear
        </button>
      )}
    </search>
  );
}
