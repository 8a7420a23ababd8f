import { useState } from "react";

import { Retention, SetRetention, Verify } from "../../wailsjs/go/desktop/Activity";
import { useChange, useLive } from "../backend";
import { count } from "../format";
import { Dialog } from "../ui/Dialog";
import { Picker } from "../ui/fields";
import { Problem } from "../ui/Page";

const label = (days: number) => (days === 0 ? "Keep for ever" : `Keep ${count(days, "day")}`);

export function Upkeep() {
  const retention = useLive("retention", Retention);
  const retain = useChange(SetRetention);
  const verify = useChange(Verify);
  const [shorter, setShorter] = useState<number>();
  const kept = retention.data ?? 0;
  const offered = [...new Set([7, 30, 90, 365, kept, 0])].toSorted((a, b) => (a || Infinity) - (b || Infinity));
  return (
    <>
      <Problem error={verify.error ?? retain.error ?? retention.error} />
      <div className="dock-row">
        <output className="muted small grow">
          {verify.data === undefined ? "Rows are chained, so that an edit shows." : `The log is whole: ${count(verify.data, "row")}.`}
        </output>
        <Picker
          label="Retention"
          value={String(kept)}
          options={offered.map((days) => ({ value: String(days), label: label(days) }))}
          onChange={(value) => ((Number(value) || Infinity) < (kept || Infinity) ? setShorter : retain.mutate)(Number(value))}
        />
        <button className="button" aria-busy={verify.isPending} onClick={() => verify.mutate()}>
          Verify
        </button>
      </div>
      {shorter !== undefined && (
        <Dialog
          title={`${label(shorter)} of activity?`}
          description="Older rows are removed for good, for every account on this device. Export them first if you need them."
          confirm="Remove older rows"
          danger
          change={retain}
          onConfirm={() => retain.mutate(shorter, { onSuccess: () => setShorter(undefined) })}
          onClose={() => setShorter(undefined)}
        />
      )}
    </>
  );
}
