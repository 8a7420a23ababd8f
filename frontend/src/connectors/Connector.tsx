import { Ellipsis } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { use, useState } from "react";

import { Check, Remove, ReplaceSecret } from "../../wailsjs/go/desktop/Connectors";
import type { connector } from "../../wailsjs/go/models";
import { useChange } from "../backend";
import { Navigate } from "../frame/navigate";
import { Dialog } from "../ui/Dialog";
import { Menu, TextField } from "../ui/fields";
import { Page, Problem } from "../ui/Page";
import { Connect, Starting, State } from "./Health";
import { ManagedPermissions, Permissions } from "./Permissions";

export function Connector({ summary }: { summary: connector.Summary }) {
  const { name, state } = summary;
  const [removing, setRemoving] = useState(false);
  const [replacing, setReplacing] = useState<string>();
  const navigate = use(Navigate);
  const check = useChange(() => Check(name));
  const remove = useChange(() => Remove(name).then(() => navigate("connectors")));

  const actions = (
    <div className="actions">
      <State state={state} />
      <button className="button" aria-busy={check.isPending} onClick={() => check.mutate()}>
        Check
      </button>
      <Menu
        trigger={
          <button className="button" aria-label="More">
            <Ellipsis size={15} aria-hidden />
          </button>
        }
      >
        {summary.secrets.map((key) => (
          <DropdownMenu.Item key={key} className="menu-item" onSelect={() => setReplacing(key)}>
            Replace {key}…
          </DropdownMenu.Item>
        ))}
        <DropdownMenu.Item className="menu-item" disabled={summary.provided} onSelect={() => setRemoving(true)}>
          {summary.provided ? "Only your organization can remove it" : "Remove connector…"}
        </DropdownMenu.Item>
      </Menu>
    </div>
  );
  return (
    <Page title={name} lead={<code>{summary.reach}</code>} actions={actions}>
      {state === "sign-in" && (
        <div className="notice">
          <span className="grow">This connector needs you to sign in.</span>
          <Connect name={name} label="Connect" />
        </div>
      )}
      {state === "starting" && <Starting />}
      <Problem error={summary.problem || check.error} />
      {summary.output && (
        <details open={state === "failed"}>
          <summary className="muted">What the server printed</summary>
          <pre className="code">{summary.output}</pre>
        </details>
      )}
      {summary.tools > 0 && (summary.provided ? <ManagedPermissions name={name} /> : <Permissions name={name} everywhere={summary.everywhere} />)}
      {removing && (
        <Dialog
          title={`Remove ${name}?`}
          description="Agents lose its tools. Its secrets and what you allowed are erased; Ask and Deny rules for its name stay."
          confirm="Remove"
          danger
          change={remove}
          onConfirm={remove.mutate}
          onClose={() => setRemoving(false)}
        />
      )}
      {replacing && <ReplaceDialog name={name} secret={replacing} onClose={() => setReplacing(undefined)} />}
    </Page>
  );
}

function ReplaceDialog({ name, secret, onClose }: { name: string; secret: string; onClose: () => void }) {
  const [value, setValue] = useState("");
  const replace = useChange(() => ReplaceSecret(name, secret, value));
  return (
    <Dialog
      title={`Replace ${secret}`}
      description="The server restarts with the new value."
      confirm="Replace"
      change={replace}
      onConfirm={() => replace.mutate(undefined, { onSuccess: onClose })}
      onClose={onClose}
    >
      <TextField label="New value" type="password" placeholder={/^authorization$/i.test(secret) ? "Bearer …" : ""} value={value} onChange={setValue} />
    </Dialog>
  );
}
