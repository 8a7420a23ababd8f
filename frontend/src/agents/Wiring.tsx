import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { Apply, Preview } from "../../wailsjs/go/desktop/Agents";
import type { setup } from "../../wailsjs/go/models";
import { Dialog } from "../ui/Dialog";
import { Diff } from "../ui/Diff";

export type Task = { agent: setup.Status; job: "wire" | "undo" };

type Props = Task & { onClose: () => void; onSettled: () => Promise<unknown>; onDone: (summary: string, result: setup.Result) => void };

function wordsFor({ agent: { name, wired, hooked, problems }, job }: Task) {
  if (job === "undo") {
    return { confirm: "Unwire", title: `Unwire ${name}?`, description: "It will stop asking Byleave. Servers that were moved go back, and their connectors are removed unless another agent was moved to them." };
  }
  if (wired && !problems.some((problem) => problem.rewire)) {
    return { confirm: "Move", title: `Move ${name}'s servers`, description: "Its other settings stay as they are, and unwiring puts the servers back." };
  }
  const confirm = wired ? "Repair" : "Wire";
  const effect = hooked ? "It will ask Byleave before each tool call." : "It has no hook, so Byleave will see only its calls to connectors.";
  return { confirm, title: `${confirm} ${name}`, description: `${effect} Its other settings stay as they are.` };
}

/** Shows what wiring or unwiring an agent would change, and does it. */
export function Wiring({ agent, job, onClose, onSettled, onDone }: Props) {
  const [move, setMove] = useState<string[]>([]);
  const request = { agent: agent.id, job, move };
  const plan = useQuery({ queryKey: ["wiring", request], queryFn: () => Preview(request), placeholderData: keepPreviousData, gcTime: 0 });
  const apply = useMutation({ mutationFn: () => Apply(request), onSettled });
  const summary = (changed: boolean) => (changed ? `Done. Restart ${agent.name} if it is running.` : "Nothing was changed.");

  return (
    <Dialog
      {...wordsFor({ agent, job })}
      wide
      danger={job === "undo"}
      change={{ isPending: apply.isPending || plan.isFetching, error: apply.error ?? plan.error }}
      onConfirm={() => apply.mutate(undefined, { onSuccess: (result) => onDone(summary(result.changed), result) })}
      onClose={() => !apply.isPending && onClose()}
    >
      {!!plan.data?.servers.length && (
        <fieldset className="agent-servers">
          <legend>
            <strong>MCP servers to move behind the gateway</strong>
            <span className="muted small">Each becomes a connector with its own rules, and its secrets go to the keyring.</span>
          </legend>
          {plan.data.servers.map(({ name, label, obstacle }) => (
            <label key={name}>
              <input
                type="checkbox"
                disabled={!!obstacle || apply.isPending}
                checked={move.includes(name)}
                onChange={({ target }) => setMove(target.checked ? [...move, name] : move.filter((other) => other !== name))}
              />
              <span>
                {label} {obstacle && <span className="muted small">Stays where it is: {obstacle}.</span>}
              </span>
            </label>
          ))}
        </fieldset>
      )}
      {plan.data?.changes.map(({ path, note, diff }) => (
        <details key={path} className="file agent-file" open>
          <summary className="file-name">
            <code>{path}</code>
            {note && <span className="muted"> · {note}</span>}
          </summary>
          <Diff text={diff} />
        </details>
      ))}
    </Dialog>
  );
}
