import "./organization.css";

import { Building2 } from "lucide-react";
import { useState } from "react";

import * as backend from "../../wailsjs/go/desktop/Organization";
import type { service } from "../../wailsjs/go/models";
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
import { useStanding } from "./useStanding";

export function Organization() {
  const standing = useStanding();
  const [joining, setJoining] = useState(false);
  const [creating, setCreating] = useState(false);
  if (!standing) return null;
  if (standing.personal) {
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
  const lead = standing.administrator ? (standing.joined ? "Your changes take effect when you publish them." : "Your changes take effect here at once, and elsewhere when you publish.") : "You are a member.";
  return (
    <Page title={standing.name} lead={lead}>
      {standing.joined && <PolicyState standing={standing} />}
      {standing.administrator ? <Administration joined={standing.joined} /> : <Membership standing={standing} />}
    </Page>
  );
}

function PolicyState({ standing }: { standing: service.Standing }) {
  const refresh = useChange(backend.Refresh);
  const now = useNow();
  return (
    <>
      <div className="notice">
        <span className="grow">
          <strong>Policy version {standing.version}</strong> <span className="muted">confirmed {ago(standing.checkedAt, now)}</span>
        </span>
        <button className="button" aria-busy={refresh.isPending} onClick={() => refresh.mutate()}>
          Check now
        </button>
      </div>
      <Problem error={standing.problem} />
    </>
  );
}

function Membership({ standing }: { standing: service.Standing }) {
  const [leaving, setLeaving] = useState(false);
  const leave = useChange(backend.Leave);
  return (
    <>
      <ul className="rows">
        <li>{count(standing.managedRules, "rule")} managed by your organization. No card overrides them.</li>
        {standing.forbiddenModes.length > 0 && <li>Some modes are locked. Settings shows which.</li>}
        {standing.noRemembering && <li>Answers are not remembered, so changes ask every time.</li>}
        {!standing.ownConnectors && <li>You can use only the connectors that it provides.</li>}
        {standing.exportFolder && <li>Your activity here is copied to {standing.exportFolder}.</li>}
      </ul>
      <div className="actions">
        <RequestButton />
        {standing.canLeave && (
          <button className="button quiet" onClick={() => setLeaving(true)}>
            Leave {standing.name}…
          </button>
        )}
      </div>
      {leaving && (
        <Dialog
          title={`Leave ${standing.name}?`}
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
