import { useState } from "react";

import { RemoveWorkspace, SetRules, SetWorkspace } from "../../wailsjs/go/desktop/Organization";
import type { org } from "../../wailsjs/go/models";
import { useChange } from "../backend";
import { RuleList } from "../settings/RuleList";
import { Dialog } from "../ui/Dialog";
import { Picker, TextArea, TextField } from "../ui/fields";
import { Section } from "../ui/Page";
import { ConnectorRules } from "./ConnectorRules";

/** The organization's rules, and each workspace's beneath them. */
export function Ceiling({ overview }: { overview: org.Overview }) {
  const [chosen, setChosen] = useState("");
  const [editing, setEditing] = useState<org.WorkspaceView>();
  const [removing, setRemoving] = useState(false);
  const remove = useChange(RemoveWorkspace);
  const workspace = overview.workspaces.find((w) => w.name === chosen);
  const scope = workspace?.name ?? "";
  const scopes = [{ value: "", label: "The whole organization" }, ...overview.workspaces.map((w) => ({ value: w.name, label: `Workspace: ${w.name}` }))];

  return (
    <>
      <div className="inline-form">
        <Picker label="Rules of" value={scope} options={scopes} onChange={setChosen} />
        <span className="grow" />
        {workspace && (
          <button className="button quiet" onClick={() => setRemoving(true)}>
            Remove workspace
          </button>
        )}
        <button className="button" onClick={() => setEditing(workspace ?? { name: "", projects: [] })}>
          {workspace ? "Edit projects" : "New workspace"}
        </button>
      </div>
      {workspace && <p className="muted">It can only tighten the organization's rules. Its projects: {workspace.projects.join(", ") || "none yet"}.</p>}

      <Section title="Connectors" lead={overview.connectors.length === 0 && "Add one under Connectors first. You can then provide it to members and set each of its tools."}>
        {overview.connectors.map((connector) => (
          <ConnectorRules key={connector.name} connector={connector} workspace={scope} />
        ))}
      </Section>
      <Section title="Commands, paths and hosts" lead="No card overrides an Ask or a Deny. An Allow never covers a destructive action.">
        <RuleList
          key={scope}
          rules={overview.rules.filter((rule) => rule.workspace === scope)}
          keyOf={(rule) => `${rule.target} ${rule.pattern}`}
          canAllow={!workspace}
          add={(rule) => SetRules([{ ...rule, workspace: scope }])}
          remove={(rule) => SetRules([{ ...rule, effect: "" }])}
          restore={(rule) => SetRules([rule])}
        />
      </Section>
      {removing && (
        <Dialog
          danger
          title={`Remove the workspace ${chosen}?`}
          description="Its rules are erased with it, and cannot be brought back."
          confirm="Remove"
          change={remove}
          onConfirm={() => remove.mutate(chosen, { onSuccess: () => setRemoving(false) })}
          onClose={() => setRemoving(false)}
        />
      )}
      {editing && <WorkspaceDialog workspace={editing} onClose={() => setEditing(undefined)} />}
    </>
  );
}

function WorkspaceDialog({ workspace, onClose }: { workspace: org.WorkspaceView; onClose: () => void }) {
  const [name, setName] = useState(workspace.name);
  const [projects, setProjects] = useState(workspace.projects.join("\n"));
  const save = useChange(() => SetWorkspace(name, projects.split("\n")));
  return (
    <Dialog
      title={workspace.name || "New workspace"}
      description="Work in its projects is refused while another organization is active."
      confirm="Save"
      change={save}
      onConfirm={() => save.mutate(undefined, { onSuccess: onClose })}
      onClose={onClose}
    >
      {!workspace.name && <TextField label="Name" value={name} onChange={setName} />}
      <TextArea label="Projects: git remotes or folders, one on each line" rows={4} placeholder={"github.com/acme/billing-*\n~/code/payments"} value={projects} onChange={setProjects} />
    </Dialog>
  );
}
