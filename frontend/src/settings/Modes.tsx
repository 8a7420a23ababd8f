import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";

import * as backend from "../../wailsjs/go/desktop/Settings";
import { useChange, useLive } from "../backend";
import { ago, folderName, visiblePath } from "../format";
import { useOrganization } from "../organization/useOrganization";
import { Dialog } from "../ui/Dialog";
import { Picker, Radio } from "../ui/fields";
import { Facts, Problem, Section } from "../ui/Page";
import { useNow } from "../ui/useNow";
import { useDefaultMode } from "./useDefaultMode";

export const modes = [
  { value: "plan", label: "Plan", runs: "Reads run. Everything else is refused." },
  { value: "ask_all", label: "Ask for everything", runs: "Even reads wait on a card." },
  { value: "manual", label: "Ask before changes", runs: "Reads run. Changes wait on a card." },
  { value: "accept_edits", label: "Auto-approve file edits", runs: "Reads run, and so do edits inside the project." },
  { value: "contained", label: "Contained", runs: "Work inside the project runs in a sandbox, and can be undone. What reaches outside asks." },
  { value: "bypass", label: "Don't ask", runs: "Ordinary changes run too." },
] as const;

export const modeLabel = (mode: string) => modes.find(({ value }) => value === mode)?.label ?? mode;

/** Returns why a mode cannot be picked, or "". */
export function useModeObstacle(): (mode: string) => string {
  const forbidden = useOrganization()?.forbiddenModes ?? [];
  const sandbox = useQuery({ queryKey: ["sandbox"], queryFn: backend.SandboxObstacle, staleTime: 60_000 }).data;
  return (mode) => {
    if (forbidden.includes(mode)) return "Locked by your organization.";
    return mode === "contained" && sandbox !== "" ? (sandbox ? `Not available: ${sandbox}.` : "Testing the sandbox…") : "";
  };
}

/** Sets a mode, first asking for confirmation if it is Don't ask. */
export function useSetMode(scope: string, set: (mode: string) => Promise<void>): [(mode: string) => void, ReactNode] {
  const [confirming, setConfirming] = useState(false);
  const change = useChange(set);
  const close = () => setConfirming(false);
  return [
    (mode) => (mode === "bypass" ? setConfirming(true) : change.mutate(mode)),
    confirming ? (
      <Dialog
        title={`Turn on Don't ask for ${scope}?`}
        description="Agents will edit files, run code and use the network with no card. Destructive, guarded and device actions, private reads and your Ask rules still pause."
        confirm="Turn on"
        danger
        change={change}
        onConfirm={() => change.mutate("bypass", { onSuccess: close })}
        onClose={close}
      />
    ) : (
      <Problem error={change.error} />
    ),
  ];
}

export function DefaultMode() {
  const current = useDefaultMode();
  const [setMode, feedback] = useSetMode("new sessions", backend.SetDefaultMode);
  const obstacleTo = useModeObstacle();
  return (
    <Section title="Mode of new sessions" lead="Sessions that have already started keep theirs.">
      <fieldset className="rows" aria-label="Mode of new sessions">
        {modes.map(({ value, label, runs }) => (
          <label key={value} className="mode">
            <Radio name="mode" checked={current?.mode === value} disabled={!!obstacleTo(value)} onPick={() => setMode(value)} />
            <strong>{label}</strong>
            <span className="muted">{obstacleTo(value) || runs}</span>
          </label>
        ))}
      </fieldset>
      <Problem error={current?.mistake} />
      {feedback}
    </Section>
  );
}

export function Sessions() {
  const sessions = useLive("sessions", backend.Sessions).data ?? [];
  const now = useNow();
  return (
    <Section title="Live sessions" lead={sessions.length > 0 ? "A change applies to a session's later actions." : "None yet. A session starts when an agent or a shell first asks."}>
      {sessions.length > 0 && (
        <ul className="rows">
          {sessions.map((session) => (
            <li key={session.id}>
              <div className="grow">
                <strong>{session.agent}</strong>
                <Facts>
                  <span title={visiblePath(session.project)}>{folderName(session.project) || "No project"}</span>
                  <span>Started {ago(session.startedAt, now)}</span>
                </Facts>
              </div>
              <SessionMode id={session.id} agent={session.agent} mode={session.mode} />
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
}

function SessionMode({ id, agent, mode }: { id: string; agent: string; mode: string }) {
  const [setMode, feedback] = useSetMode("this session", (chosen) => backend.SetSessionMode(id, chosen));
  const obstacleTo = useModeObstacle();
  const options = modes.filter(({ value }) => value === mode || !obstacleTo(value));
  return (
    <>
      {feedback}
      <Picker label={`Mode of ${agent}`} value={mode} options={options} onChange={setMode} />
    </>
  );
}
