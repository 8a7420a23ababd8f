import "./organization.css";

import { Building2 } from "lucide-react";
import { useState } from "react";

import * as backend from "../../wailsjs/go/desktop/Organization";
import type { org } from "../../wailsjs/go/models";
import { useChange, useLive } from "../backend";
import { ago, count } from "../format";
import { Dialog } from "../ui/Dialog";
import { Segments } from "../ui/fields";
import { Empty, Page, Problem } from "../ui/Page";
import { useNow } from "../ui/useNow";
import { Ceiling } from "./Ceiling";
import { JoinDialog } from "./Join";
import { Limits } from "./Limits";
import { NewOrganizationDialog } from "./New";
import { People } from "./People";
import { Publish } from "./Publish";
import { RequestButton } from "./Requests";
import { useOrganization } from "./useOrganization";

export function Organization() {
  const organization = useOrganization();
  const [joining, setJoining] = useState(false);
  const [creating, setCreating] = useState(false);
  if (!organization) return null;
  if (organization.personal) {
    return (
      <Page title="Organization">
        <Empty icon={Building2} title="Personal is yours alone">
          <p className="muted">An organization sets rules and provides connectors for many people and machines.</p>
          <div className="actions">
            <button className="button" onClick={() => setJoining(true)}>
              Join with an invitation
            </button>
            <button className="button" onClick={() => setCreating(true)}>
              Make one
            </button>
          </div>
        </Empty>
        {joining && <JoinDialog link="" onClose={() => setJoining(false)} />}
        {creating && <NewOrganizationDialog onClose={() => setCreating(false)} />}
      </Page>
    );
  }
  const lead = organization.administrator ? (organization.joined ? "Your changes take effect when you publish them." : "Your changes take effect here at once, and elsewhere when you publish.") : "You are a member.";
  return (
    <Page title={organization.name} lead={lead}>
      {organization.joined && <PolicyState organization={organization} />}
      {organization.administrator ? <Administration joined={organization.joined} /> : <Membership organization={organization} />}
    </Page>
  );
}

function PolicyState({ organization }: { organization: org.Summary }) {
  const refresh = useChange(backend.Refresh);
  const now = useNow();
  return (
    <>
      <div className="notice">
        <span className="grow">
          <strong>Policy version {organization.version}</strong> <span className="muted">confirmed {ago(organization.checkedAt, now)}</span>
        </span>
        <button className="button" aria-busy={refresh.isPending} onClick={() => refresh.mutate()}>
          Check now
        </button>
      </div>
      <Problem error={organization.problem} />
    </>
  );
}

function Membership({ organization }: { organization: org.Summary }) {
  const [leaving, setLeaving] = useState(false);
  const leave = useChange(backend.Leave);
  return (
    <>
      <ul className="rows">
        <li>{count(organization.managedRules, "rule")} managed by your organization. No card overrides them.</li>
        {organization.forbiddenModes.length > 0 && <li>Some modes are locked. Settings shows which.</li>}
        {organization.noRemembering && <li>Answers are not remembered, so changes ask every time.</li>}
        {!organization.ownConnectors && <li>You can use only the connectors that it provides.</li>}
        {organization.exportFolder && <li>Your activity here is copied to {organization.exportFolder}.</li>}
      </ul>
      <div className="actions">
        <RequestButton />
        {organization.canLeave && (
          <button className="button quiet" onClick={() => setLeaving(true)}>
            Leave {organization.name}…
          </button>
        )}
      </div>
      {leaving && (
        <Dialog
          title={`Leave ${organization.name}?`}
          description="You go back to Personal, and need an invitation to join again."
          confirm="Leave"
          danger
          change={leave}
          onConfirm={leave.mutate}
          onClose={() => setLeaving(false)}
        />
      )}
    </>
  );
}

const parts = [
  { value: "rules", label: "Rules" },
  { value: "limits", label: "Limits" },
  { value: "people", label: "People" },
  { value: "publish", label: "Publish" },
];

function Administration({ joined }: { joined: boolean }) {
  const { data: overview, error } = useLive("overview", backend.Overview);
  const [part, setPart] = useState("rules");
  if (!overview?.options) return <Problem error={error} />;
  return (
    <>
      <Segments label="Part of the policy" value={part} options={parts} onChange={setPart} />
      {part === "rules" && <Ceiling overview={overview} />}
      {part === "limits" && <Limits options={overview.options} />}
      {part === "people" && <People options={overview.options} members={joined ? [] : overview.members} />}
      {part === "publish" && <Publish options={overview.options} joined={joined} />}
    </>
  );
}
