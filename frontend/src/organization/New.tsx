import { useState } from "react";

import { CreateOrganization } from "../../wailsjs/go/desktop/Frame";
import { useChange } from "../backend";
import { Dialog } from "../ui/Dialog";
import { TextField } from "../ui/fields";

export function NewOrganizationDialog({ onClose }: { onClose: () => void }) {
  const [name, setName] = useState("");
  const create = useChange(CreateOrganization);
  return (
    <Dialog
      title="New organization"
      description="It starts with no remembered choices. Switching to it cancels any waiting cards."
      confirm="Create and switch"
      change={create}
      onConfirm={() => create.mutate(name, { onSuccess: onClose })}
      onClose={onClose}
    >
      <TextField label="Name" value={name} onChange={setName} />
    </Dialog>
  );
}
