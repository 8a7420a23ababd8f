import { useMutation, useQuery } from "@tanstack/react-query";
import { use, useState } from "react";

import { Apply, Unwired } from "../../wailsjs/go/desktop/Agents";
import { and, sentence } from "../format";
import { Navigate } from "../frame/navigate";
import { Problem } from "../ui/Page";

const dismissedKey = "first start dismissed";

/** Offers to wire the agents that are installed, until one is wired or the person declines. */
export function FirstStart() {
  const navigate = use(Navigate);
  const [dismissed, setDismissed] = useState(() => localStorage.getItem(dismissedKey) !== null);
  // A failure here is shown in full on the Agents screen.
  const found = useQuery({ queryKey: ["unwired"], queryFn: Unwired, enabled: !dismissed, gcTime: 0 }).data ?? [];
  const wire = useMutation({
    mutationFn: async () => {
      const done = { wired: [] as string[], notes: [] as string[], failures: [] as string[] };
      for (const { id, name } of found) {
        try {
          // oxlint-disable-next-line no-await-in-loop -- set-up takes one agent at a time
          done.notes.push(...(await Apply({ agent: id, job: "wire", move: [] })).notes);
          done.wired.push(name);
        } catch (failure) {
          done.failures.push(`${name} was not wired. ${sentence(failure)}`);
        }
      }
      return done;
    },
  });

  if (dismissed || found.length === 0) return null;
  if (wire.data) {
    const { wired, notes, failures } = wire.data;
    return (
      <div className="first-start">
        {wired.length > 0 && (
          <output>
            <h2>{and.format(wired)} will ask Byleave first</h2>
            <p className="muted">An agent that is running needs a restart. Then give it something to change, and its card appears here.</p>
            <p className="muted small">{notes.join(" ")}</p>
          </output>
        )}
        {failures.map((failure) => (
          <Problem key={failure} error={failure} />
        ))}
      </div>
    );
  }
  return (
    <div className="first-start">
      <div>
        <h2>Found {and.format(found.map((agent) => agent.name))}</h2>
        <p className="muted">A wired agent asks Byleave before it acts. Its settings are backed up first, and you can unwire it at any time.</p>
      </div>
      <div className="actions">
        <button className="button solid" aria-busy={wire.isPending} onClick={() => wire.isPending || wire.mutate()}>
          {found.length > 1 ? "Wire them" : "Wire it"}
        </button>
        <button className="button" onClick={() => navigate("agents")}>
          See the changes
        </button>
        <button
          className="button quiet"
          onClick={() => {
            localStorage.setItem(dismissedKey, "");
            setDismissed(true);
          }}
        >
          Not now
        </button>
      </div>
    </div>
  );
}
