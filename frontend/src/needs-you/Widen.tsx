import { useState } from "react";

import { Widen as widen } from "../../wailsjs/go/desktop/NeedsYou";
import type { present } from "../../wailsjs/go/models";
import { useChange } from "../backend";
import { Dialog } from "../ui/Dialog";
import { TextField } from "../ui/fields";
import { restFocus } from "./shortcuts";

/** Confirms a change that quiets cards like this one, and lets this one run. */
export function Widen({ card, widening, onClose }: { card: present.Card; widening: present.Widening; onClose: () => void }) {
  const [pattern, setPattern] = useState(widening.pattern);
  const change = useChange(() => widen({ id: card.id, digest: card.digest, mode: widening.mode, pattern }).then(restFocus));
  return (
    <Dialog title={widening.question} description={widening.consequence} confirm={widening.confirm} change={change} onConfirm={change.mutate} onClose={onClose}>
      {!widening.mode && <TextField label="Pattern" className="mono" value={pattern} onChange={setPattern} />}
    </Dialog>
  );
}
