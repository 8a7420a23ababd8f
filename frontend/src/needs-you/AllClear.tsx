import { Check } from "lucide-react";

import { TryIt } from "../../wailsjs/go/desktop/NeedsYou";
import type { desktop } from "../../wailsjs/go/models";
import { useChange } from "../backend";
import { Empty, Problem } from "../ui/Page";

/** The "Try it" request. It outlives the empty state, which its own card replaces. */
export const useTrial = () => useChange<void, desktop.Trial>(TryIt);

export function AllClear({ trial }: { trial: ReturnType<typeof useTrial> }) {
  return (
    <Empty icon={Check} title="Nothing needs you">
      <p className="muted">Reads run at once. When an agent wants to change something, its request waits here.</p>
      <button className="button" onClick={() => trial.isPending || trial.mutate()}>
        Try it
      </button>
      {trial.data && <output className="muted">{outcome(trial.data)}</output>}
      <Problem error={trial.error} />
    </Empty>
  );
}

function outcome({ result, asked, path, message }: desktop.Trial): string {
  if (result === "allowed") return asked ? `You allowed it, and ${path} was written.` : `It ran without a card this time, and ${path} was written.`;
  return result === "denied" ? "You denied it, so nothing was written." : message;
}
