import { useVirtualizer } from "@tanstack/react-virtual";
import { Lock, LockOpen } from "lucide-react";
import { type ReactNode, useRef } from "react";

import type { connector } from "../../wailsjs/go/models";
import { Picker } from "../ui/fields";

type Tool = connector.ToolPermission;

export const ruleOptions = [
  { value: "", label: "No rule" },
  { value: "allow", label: "Allow" },
  { value: "ask", label: "Ask" },
  { value: "deny", label: "Deny" },
];

const rowHeight = 56;

/** Draws only the rows in sight, so a thousand tools cost no more than ten. */
export function ToolRows<Item>({ items, keyOf, children }: { items: Item[]; keyOf: (item: Item) => string; children: (item: Item) => ReactNode }) {
  const scroller = useRef<HTMLDivElement>(null);
  // oxlint-disable-next-line react/incompatible-library -- nothing here is memoized
  const list = useVirtualizer({ count: items.length, getScrollElement: () => scroller.current, estimateSize: () => rowHeight, overscan: 8 });
  if (items.length === 0) return <p className="muted">No tool matches.</p>;
  return (
    <div ref={scroller} className="tools">
      <ul style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, start }) => (
          <li key={keyOf(items[index]!)} style={{ top: start, height: rowHeight }} aria-setsize={items.length} aria-posinset={index + 1}>
            {children(items[index]!)}
          </li>
        ))}
      </ul>
    </div>
  );
}

/** One tool with its lock and rule. Without `onSet`, it can only be read. */
export function ToolRow({ tool, onSet }: { tool: Tool; onSet?: (rule: string) => void }) {
  const { locked, stuck } = tool;
  return (
    <>
      <button
        className="button quiet lock"
        aria-label={`Lock ${tool.label}`}
        aria-pressed={locked}
        aria-disabled={!!stuck || !onSet}
        title={stuck || (locked ? "Needs approval" : "Runs without approval")}
        onClick={() => stuck || onSet?.(tool.toggled)}
      >
        {locked ? <Lock size={15} aria-hidden /> : <LockOpen size={15} aria-hidden />}
      </button>
      <div className="grow">
        <p className="one-line">
          <code>{tool.label}</code>{" "}
          <span className="small muted" data-class={tool.class}>
            {tool.class}
          </span>
        </p>
        <p className="muted small one-line" title={tool.description}>
          {tool.imposed ? stuck : tool.description}
        </p>
      </div>
      {onSet && <Picker label={`Rule for ${tool.label}`} value={tool.rule} options={ruleOptions.filter((o) => o.value !== "allow" || !tool.noAllow)} onChange={onSet} />}
    </>
  );
}
