import { ChevronRight, Ellipsis } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { useState } from "react";

import { Stop } from "../../wailsjs/go/desktop/Chat";
import * as backend from "../../wailsjs/go/desktop/Routines";
import type { store } from "../../wailsjs/go/models";
import { useChange, useLive } from "../backend";
import { Status, Transcript, useTranscript } from "../chat/Transcript";
import { useWaiting } from "../needs-you/cards";
import { Dialog } from "../ui/Dialog";
import { Menu } from "../ui/fields";
import { Page, Problem, Section } from "../ui/Page";
import { Editor } from "./Editor";
import { describe, when } from "./schedule";
import { Warnings, WriteList } from "./Writes";

export function ScheduleFacts({ routine: { cron, zone, paused, nextAt } }: { routine: store.Routine }) {
  return `${describe(cron)} (${zone}) · ${paused ? "Paused" : `Next ${when(nextAt, zone)}`}`;
}

export function Routine({ routine, last }: { routine: store.Routine; last?: store.Conversation }) {
  const [doing, setDoing] = useState<"edit" | "delete">();
  const act = useChange((change: () => Promise<void>) => change());
  const remove = useChange(() => backend.Delete(routine.id));
  const close = () => setDoing(undefined);
  if (doing === "edit") return <Editor routine={routine} onClose={close} />;

  const running = last?.status === "running" && last.id;
  const actions = (
    <div className="actions">
      <button className="button" onClick={() => act.mutate(() => (running ? Stop(running) : backend.RunNow(routine.id)))}>
        {running ? "Stop" : "Run now"}
      </button>
      <Menu
        trigger={
          <button className="button" aria-label="More">
            <Ellipsis size={16} aria-hidden />
          </button>
        }
      >
        <DropdownMenu.Item className="menu-item" onSelect={() => setDoing("edit")}>
          Edit
        </DropdownMenu.Item>
        <DropdownMenu.Item className="menu-item" onSelect={() => act.mutate(() => backend.Pause(routine.id, !routine.paused))}>
          {routine.paused ? "Resume" : "Pause"}
        </DropdownMenu.Item>
        <DropdownMenu.Item className="menu-item" onSelect={() => setDoing("delete")}>
          Delete
        </DropdownMenu.Item>
      </Menu>
    </div>
  );
  return (
    <Page title={routine.name} lead={<ScheduleFacts routine={routine} />} actions={actions}>
      <Problem error={act.error} />
      <p className="code plain">{routine.prompt}</p>
      <Section title="What it may do" lead={routine.folder && `In ${routine.folder}`}>
        <WriteList writes={routine.writes} />
        <Warnings writes={routine.writes} />
      </Section>
      <History routine={routine} />
      {doing === "delete" && (
        <Dialog danger title={`Delete ${routine.name}?`} description="Its history is erased, and its held calls never run." confirm="Delete" change={remove} onConfirm={() => remove.mutate()} onClose={close} />
      )}
    </Page>
  );
}

const pageSize = 20;

function History({ routine }: { routine: store.Routine }) {
  const [limit, setLimit] = useState(pageSize);
  const { data: runs = [], error } = useLive("runs", backend.Runs, routine.id, limit + 1);
  return (
    <Section title="History" lead={runs.length === 0 && "It has not run yet."}>
      <Problem error={error} />
      {runs.slice(0, limit).map((run) => (
        <Run key={run.id} run={run} zone={routine.zone} />
      ))}
      {runs.length > limit && (
        <button className="button" onClick={() => setLimit(limit + pageSize)}>
          Show more
        </button>
      )}
    </Section>
  );
}

function Run({ run, zone }: { run: store.Conversation; zone: string }) {
  const [open, setOpen] = useState(false);
  const held = useWaiting().data?.some(({ session }) => session.startsWith(`${run.id}/`));
  return (
    <details className="call run" onToggle={(event) => event.target === event.currentTarget && setOpen(event.currentTarget.open)}>
      <summary>
        <ChevronRight size={14} aria-hidden />
        <span className="grow">{when(run.startedAt, zone)}</span>
        {held && <Status status="held" />}
        <Status status={run.status} />
      </summary>
      {open && <RunTranscript id={run.id} />}
    </details>
  );
}

function RunTranscript({ id }: { id: string }) {
  const { transcript, error, showEarlier } = useTranscript(id);
  return transcript ? <Transcript transcript={transcript} showEarlier={showEarlier} /> : <Problem error={error} />;
}
