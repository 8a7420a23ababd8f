import { useState } from "react";

import { Join, Preview } from "../../wailsjs/go/desktop/Organization";
import { useChange } from "../backend";
import { Dialog } from "../ui/Dialog";
import { TextArea } from "../ui/fields";

/** Joins in two steps, since a link can come from anywhere: nothing is fetched before the first, or kept before the second. */
export function JoinDialog({ link, onClose }: { link: string; onClose: () => void }) {
  const [given, setGiven] = useState(link);
  const preview = useChange(Preview);
  const join = useChange(Join);
  const invitation = preview.data;
  if (!invitation) {
    return (
      <Dialog key="paste" title="Join an organization" description="Your administrator gives you the invitation." confirm="Continue" change={preview} onConfirm={() => preview.mutate(given)} onClose={onClose}>
        <TextArea label="Invitation link, or the path of its file" rows={4} placeholder="byleave://join?…" value={given} onChange={setGiven} />
      </Dialog>
    );
  }
  return (
    <Dialog
      key="confirm"
      wide
      title={`Join ${invitation.organization}?`}
      description="Whoever holds this key can allow and deny your agents' actions there, and provide connectors that run on this device. Join only if you trust where the invitation came from."
      confirm="Join"
      change={join}
      onConfirm={() => join.mutate(invitation.source, { onSuccess: onClose })}
      onClose={onClose}
    >
      <pre className="code">{[`Policy: ${invitation.source.address}`, `Key: ${invitation.source.publicKey}`, ...invitation.connectors].join("\n")}</pre>
      {invitation.provider && (
        <p>
          Its people sign in at {invitation.provider}. After joining, sign out and choose <strong>Sign in with {invitation.organization}</strong>.
        </p>
      )}
    </Dialog>
  );
}
