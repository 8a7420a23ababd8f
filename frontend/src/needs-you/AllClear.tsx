import { Check, OctagonPause } from "lucide-react";
import { useEffect } from "react";

import { Identity } from "../../wailsjs/go/desktop/Frame";
import { TryIt } from "../../wailsjs/go/desktop/NeedsYou";
import type { desktop } from "../../wailsjs/go/models";
import { useChange, useLive } from "../backend";
import { useOrganization } from "../organization/useOrganization";
import { modes } from "../settings/Modes";
import { useDefaultMode } from "../settings/useDefaultMode";
import { Empty, Problem } from "../ui/Page";

/**
 * The "Try it" request. It outlives the empty state, which its own card replaces. Its outcome is dropped
 * once anything else waits, or it would be read as the outcome of that.
 */
export function useTrial(clear: boolean) {
  const trial = useChange<void, desktop.Trial>(TryIt);
  const { reset, isSuccess, isError } = trial;
  useEffect(() => {
    if (!clear && (isSuccess || isError)) reset();
  }, [clear, isSuccess, isError, reset]);
  return trial;
}

export function AllClear({ trial }: { trial: ReturnType<typeof useTrial> }) {
  const obstacle = useLive("identity", Identity).data?.obstacle;
  const settings = useDefaultMode();
  const forbidden = useOrganization()?.forbiddenModes ?? [];
  const mode = modes.find(({ value }) => value === settings?.mode && !forbidden.includes(value));
  if (obstacle || settings?.mistake) {
    return (
      <Empty icon={OctagonPause} title="Nothing can run">
        <p className="muted">Until the problem above is put right, every request is refused, reads too.</p>
      </Empty>
    );
  }
  return (
    <Empty icon={Check} title="Nothing needs you">
      <p className="muted">
        A request that needs your answer waits here.
        {mode && ` New sessions start in “${mode.label}”. ${mode.runs}`}
      </p>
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
