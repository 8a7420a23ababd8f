import { useState } from "react";

import { SetDefaultMode } from "../../wailsjs/go/desktop/Settings";
import { useChange } from "../backend";
import { useModeObstacle } from "../settings/Modes";
import { useDefaultMode } from "../settings/useDefaultMode";
import { Problem } from "../ui/Page";

const dismissedKey = "contained offer dismissed";

/** Recommends Contained, until the person takes it or declines. */
export function ContainedOffer() {
  const [dismissed, setDismissed] = useState(() => localStorage.getItem(dismissedKey) !== null);
  const obstacle = useModeObstacle()("contained");
  const mode = useDefaultMode()?.mode;
  const take = useChange(SetDefaultMode);

  function dismiss() {
    localStorage.setItem(dismissedKey, "");
    setDismissed(true);
  }

  if (dismissed || obstacle || mode !== "manual") return null;
  return (
    <div className="first-start">
      <div>
        <h2>Get fewer cards with Contained</h2>
        <p className="muted">Agents work freely inside your project, where you can undo what they do, and Byleave asks before they delete your work or reach outside.</p>
      </div>
      <div className="actions">
        <button className="button" onClick={() => take.mutate("contained", { onSuccess: dismiss })}>
          Use it for new sessions
        </button>
        <button className="button quiet" onClick={dismiss}>
          Keep asking
        </button>
      </div>
      <Problem error={take.error} />
    </div>
  );
}
