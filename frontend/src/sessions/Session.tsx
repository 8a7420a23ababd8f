import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ArrowLeft } from "lucide-react";
import { use, useState } from "react";

import * as backend from "../../wailsjs/go/desktop/Sessions";
import type { rewind } from "../../wailsjs/go/models";
import { useLive } from "../backend";
import { ago, folderName, visiblePath } from "../format";
import { Navigate } from "../frame/navigate";
import { modeLabel, modes, useModeObstacle, useSetMode } from "../settings/Modes";
import { Picker } from "../ui/fields";
import { Facts, Page, Problem } from "../ui/Page";
import { useNow } from "../ui/useNow";
import { amount, Skipped } from "./Files";
import { Step } from "./Step";
import { Troubles } from "./Storage";
import { type Target, UndoDialog } from "./UndoDialog";

const pageSize = 50;

export function Session({ id, seq }: { id: string; seq: number }) {
  const navigate = use(Navigate);
  const { data: session, error } = useLive("session", backend.One, id);
  const [limit, setLimit] = useState(pageSize);
  const found = useQuery({
    queryKey: ["live", "steps", id, limit],
    queryFn: () => backend.Steps(id, limit + 1),
    placeholderData: keepPreviousData,
    // An agent runs a command itself, and nothing announces what that changes.
    refetchInterval: session?.state === "ended" ? false : 3000,
  });
  const steps = found.data ?? [];
  const [target, setTarget] = useState<Target>();
  const [done, setDone] = useState<rewind.Result>();
  if (seq > 0 && steps.length > limit && steps[limit]!.seq >= seq) setLimit(limit * 4);

  const back = (
    <button className="button quiet" onClick={() => navigate("sessions")}>
      <ArrowLeft size={14} aria-hidden />
      All sessions
    </button>
  );
  return (
    <Page title={session?.name || session?.agent || "Session"} actions={back}>
      {session && (
        <div className="session-head">
          <State session={session} />
          <div className="grow">
            <SessionFacts session={session} />
          </div>
          <SessionMode session={session} />
        </div>
      )}
      <Problem error={error ?? found.error} />
      <Troubles />
      {found.data?.length === 0 && <p className="muted">It has asked for no change so far.</p>}
      {steps.length > 0 && (
        <ul className="rows steps" aria-label="Actions">
          {steps.slice(0, limit).map((step) => (
            <Step key={step.seq} step={step} sought={step.seq === seq} project={session?.project} onUndo={setTarget} />
          ))}
        </ul>
      )}
      {steps.length > limit && (
        <button className="button" onClick={() => setLimit(limit + pageSize)}>
          Show more
        </button>
      )}
      {done && (
        <div className="dock">
          <div className="dock-row">
            <output className="grow">{done.seq ? `Put back ${amount(done)}.` : "Nothing was changed: the files are already as they were."}</output>
            {done.seq > 0 && (
              <button className="button" onClick={() => setTarget({ seq: done.seq, folder: done.folder, keys: [] })}>
                Take that back
              </button>
            )}
            <button className="button quiet" onClick={() => setDone(undefined)}>
              Dismiss
            </button>
          </div>
          <Skipped skipped={done.skipped} />
        </div>
      )}
      {target && <UndoDialog key={target.keys.join()} target={target} onNarrow={setTarget} onDone={setDone} onClose={() => setTarget(undefined)} />}
    </Page>
  );
}

const states: Record<string, string> = { waiting: "Needs you", live: "Live", ended: "Ended" };

export function State({ session: { state } }: { session: rewind.Session }) {
  return (
    <span className="tag" data-tone={state === "waiting" ? "ask" : undefined}>
      {states[state]}
    </span>
  );
}

export function SessionFacts({ session }: { session: rewind.Session }) {
  const now = useNow();
  return (
    <Facts>
      {session.name && session.agent}
      <span title={visiblePath(session.project)}>{folderName(session.project) || "No project"}</span>
      {session.branch && <code>{session.branch}</code>}
      <span>{session.state === "ended" ? `Last heard ${ago(session.heardAt, now)}` : `Started ${ago(session.startedAt, now)}`}</span>
    </Facts>
  );
}

export function SessionMode({ session: { id, agent, mode, state } }: { session: rewind.Session }) {
  const [setMode, feedback] = useSetMode("this session", (chosen) => backend.SetMode(id, chosen));
  const obstacleTo = useModeObstacle();
  if (state === "ended") return <span className="muted small">{modeLabel(mode)}</span>;
  const options = modes.filter(({ value }) => value === mode || !obstacleTo(value));
  return (
    <>
      {feedback}
      <Picker label={`Mode of ${agent}`} value={mode} options={options} onChange={setMode} />
    </>
  );
}
