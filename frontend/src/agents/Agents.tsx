import "./agents.css";

import { useQuery } from "@tanstack/react-query";
import { CircleAlert, Ellipsis } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { useState } from "react";

import * as backend from "../../wailsjs/go/desktop/Agents";
import type { setup } from "../../wailsjs/go/models";
import { useChange, useLive } from "../backend";
import { ago, and, count } from "../format";
import { Menu } from "../ui/fields";
import { Page, Problem, Section } from "../ui/Page";
import { useNow } from "../ui/useNow";
import { type Task, Wiring } from "./Wiring";

export function Agents() {
  // Not live: it reads other programs' files, which the backend does not watch.
  const doctor = useQuery({ queryKey: ["agents"], queryFn: backend.Doctor });
  const heard = useLive("last heard", backend.LastHeard).data ?? {};
  const [task, setTask] = useState<Task>();
  const [done, setDone] = useState<{ id: string; summary: string; result: setup.Result }>();
  const now = useNow();

  const agents = doctor.data?.agents ?? [];
  const present = agents.filter((agent) => agent.installed || heard[agent.name] || agent.id === done?.id);
  const absent = agents.filter((agent) => !present.includes(agent));
  const others = Object.entries(heard).filter(([name]) => !agents.some((agent) => agent.name === name));
  const lastHeard = (time?: number) => (time ? `Last heard from ${ago(time, now)}` : "Not heard from yet");
  const checkAgain = () => void doctor.refetch();

  return (
    <Page
      title="Agents"
      lead="A wired agent asks Byleave before it acts."
      actions={
        <button className="button" aria-disabled={doctor.isFetching} onClick={checkAgain}>
          Check again
        </button>
      }
    >
      <Problem error={doctor.error} />
      {doctor.isPending && <output className="muted">Looking for agents…</output>}
      {doctor.data?.problems.map((problem) => !problem.rewire && <Finding key={problem.text} problem={problem} />)}
      {present.length > 0 && (
        <ul className="rows">
          {present.map((agent) => (
            <li key={agent.id} className="agent">
              <AgentRow agent={agent} heard={lastHeard(heard[agent.name])} start={(job) => setTask({ agent, job })} />
              {findings(agent).map((problem) => (
                <Finding key={problem.text} problem={problem} />
              ))}
              {done?.id === agent.id && <Outcome {...done} />}
            </li>
          ))}
        </ul>
      )}
      {absent.length > 0 && (
        <div className="agents-absent">
          <p className="muted grow">Not found on this computer: {and.format(absent.map((agent) => agent.name))}.</p>
          <Menu trigger={<button className="button">Wire anyway…</button>}>
            {absent.map((agent) => (
              <DropdownMenu.Item key={agent.id} className="menu-item" onSelect={() => setTask({ agent, job: "wire" })}>
                {agent.name}
              </DropdownMenu.Item>
            ))}
          </Menu>
        </div>
      )}
      {others.length > 0 && (
        <Section title="Other callers">
          <ul className="rows">
            {others.map(([name, time]) => (
              <li key={name}>
                <strong className="grow">{name}</strong>
                <span className="muted small">{lastHeard(time)}</span>
              </li>
            ))}
          </ul>
        </Section>
      )}
      {doctor.data && <StartAtLogin onChange={checkAgain} />}
      {task && (
        <Wiring
          {...task}
          onClose={() => setTask(undefined)}
          onSettled={() => doctor.refetch()}
          onDone={(summary, result) => {
            setDone({ id: task.agent.id, summary, result });
            setTask(undefined);
          }}
        />
      )}
    </Page>
  );
}

const findings = (agent: setup.Status) => [...agent.problems, ...(agent.advice ?? [])];

function AgentRow({ agent, heard, start }: { agent: setup.Status; heard: string; start: (job: Task["job"]) => void }) {
  const { name, wired, hooked, ownServers, problems } = agent;
  const [state, tone] = problems.length > 0 ? ["Needs attention", "ask"] : wired ? ["Wired", "wired"] : ["Not wired", undefined];
  const needsRepair = findings(agent).some((problem) => problem.rewire);
  const facts = [heard, !hooked && "Connectors only", ownServers > 0 && `${count(ownServers, "MCP server")} of its own`];
  return (
    <div className="agent-line">
      <div className="grow">
        <div className="agent-name">
          <strong>{name}</strong>
          <span className="tag" data-tone={tone}>
            {state}
          </span>
        </div>
        <p className="muted small">{wired ? facts.filter(Boolean).join(" · ") : "Byleave does not see its calls"}</p>
      </div>
      {(!wired || needsRepair) && (
        <button className="button solid" aria-label={`${wired ? "Repair" : "Wire"} ${name}`} onClick={() => start("wire")}>
          {wired ? "Repair…" : "Wire…"}
        </button>
      )}
      {wired && (
        <Menu
          trigger={
            <button className="button quiet" aria-label={`More for ${name}`}>
              <Ellipsis size={16} aria-hidden />
            </button>
          }
        >
          {ownServers > 0 && (
            <DropdownMenu.Item className="menu-item" onSelect={() => start("wire")}>
              Move its servers to Byleave…
            </DropdownMenu.Item>
          )}
          <DropdownMenu.Item className="menu-item" onSelect={() => start("undo")}>
            Unwire…
          </DropdownMenu.Item>
        </Menu>
      )}
    </div>
  );
}

function Finding({ problem }: { problem: setup.Problem }) {
  return (
    <p className="problem finding">
      <CircleAlert size={15} aria-hidden />
      <span>
        {problem.text} {!problem.rewire && problem.fix}
      </span>
    </p>
  );
}

function Outcome({ summary, result }: { summary: string; result: setup.Result }) {
  return (
    <>
      <output className="agent-outcome small">
        <strong>{summary}</strong>
        {result.notes.map((note) => (
          <span key={note} className="muted">
            {note}
          </span>
        ))}
      </output>
      {result.failures.map((failure) => (
        <Problem key={failure} error={failure} />
      ))}
    </>
  );
}

function StartAtLogin({ onChange }: { onChange: () => void }) {
  const starts = useLive("starts at login", backend.StartsAtLogin);
  const set = useChange(backend.SetStartAtLogin);
  return (
    <Section title="Start-up" lead="Wired agents are refused while Byleave is not running.">
      <div className="rows">
        <label className="agents-login">
          <input
            type="checkbox"
            checked={set.isPending ? set.variables : !!starts.data}
            onChange={(event) => set.mutate(event.target.checked, { onSuccess: onChange })}
          />
          <strong>Start Byleave when I log in</strong>
        </label>
      </div>
      <Problem error={starts.error ?? set.error} />
    </Section>
  );
}
