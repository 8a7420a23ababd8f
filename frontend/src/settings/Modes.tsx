import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";

import * as backend from "../../wailsjs/go/desktop/Settings";
import { useChange } from "../backend";
import { useOrganization } from "../organization/useOrganization";
import { Dialog } from "../ui/Dialog";
import { Radio } from "../ui/fields";
import { Problem, Section } from "../ui/Page";
import { useDefaultMode, useUnframedMistake } from "./useDefaultMode";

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
  const mistake = useUnframedMistake();
  const [setMode, feedback] = useSetMode("new sessions", backend.SetDefaultMode);
  const obstacleTo = useModeObstacle();
  return (
    <Section title="Mode of new sessions" lead="Sessions that have already started keep theirs, which you can change in Sessions.">
      <fieldset className="rows" aria-label="Mode of new sessions">
        {modes.map(({ value, label, runs }) => (
          <label key={value} className="mode">
            <Radio name="mode" checked={current?.mode === value} disabled={!!obstacleTo(value)} onPick={() => setMode(value)} />
            <strong>{label}</strong>
            <span className="muted">{obstacleTo(value) || runs}</span>
          </label>
        ))}
      </fieldset>
      <Problem error={mistake} />
      {feedback}
    </Section>
  );
}
