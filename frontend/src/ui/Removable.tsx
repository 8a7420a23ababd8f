import { type ReactNode, useState } from "react";

import { useChange } from "../backend";
import { type Removal, type Row, withRemoved } from "./removed";

export type Removing<Item> = { keyOf: (item: Item) => string; remove: (item: Item) => Promise<void>; restore: (item: Item) => Promise<void> };

/** Keeps removed rows in their list until the person leaves it, so that nothing moves and each can be brought back. */
export function useRemovable<Item>(items: Item[], { keyOf, remove, restore }: Removing<Item>) {
  const [removals, setRemovals] = useState<Removal<Item>[]>([]);
  const change = useChange(({ item, removed }: Row<Item>) => (removed ? restore(item) : remove(item)));
  const rows = withRemoved(items, removals, keyOf);

  async function toggle(row: Row<Item>) {
    const drop = () => setRemovals((all) => all.filter(({ item }) => keyOf(item) !== row.key));
    // Noted first, since the list may lose the row before the call returns.
    if (!row.removed) setRemovals((all) => [...all, { item: row.item, above: rows.slice(0, rows.indexOf(row)).map(({ key }) => key) }]);
    const done = await change.mutateAsync(row).then(
      () => true,
      () => false,
    );
    if (row.removed ? done : !done) drop();
  }

  const busy = change.isPending ? change.variables.key : undefined;
  return {
    rows: rows.map((row) => ({ ...row, toggle: () => void (row.key === busy || toggle(row)) })),
    error: change.error,
    forget: () => setRemovals([]),
  };
}

type RowProps = { row: { removed: boolean; toggle: () => void }; verb?: string; what: string; children: ReactNode };

export function RemovableRow({ row: { removed, toggle }, verb = "Remove", what, children }: RowProps) {
  return (
    <li className={removed ? "removed-row" : undefined}>
      {children}
      <output className="muted small removal">{removed && "Removed"}</output>
      <button className="button" aria-label={removed ? `Undo removing ${what}` : `${verb} ${what}`} onClick={toggle}>
        {removed ? "Undo" : verb}
      </button>
    </li>
  );
}
