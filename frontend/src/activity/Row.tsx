import { memo, use, useState } from "react";

import type { audit } from "../../wailsjs/go/models";
import { folderName } from "../format";
import { Navigate } from "../frame/navigate";
import { sessionAddress } from "../sessions/address";
import { modeLabel } from "../settings/Modes";
import { answers, classes, deciders, outcomes, results } from "./words";

const today = new Intl.DateTimeFormat("en", { timeStyle: "medium", hourCycle: "h23" });
const earlier = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", hour: "numeric", minute: "numeric", hourCycle: "h23" });
const exact = new Intl.DateTimeFormat("en", { dateStyle: "long", timeStyle: "long", hourCycle: "h23" });

const tones: Record<string, string> = { denied: "deny", refused: "deny", expired: "ask", held: "ask" };

export const Row = memo(function Row({ entry, now }: { entry: audit.Entry; now: number }) {
  const [open, setOpen] = useState(false);
  const time = new Date(entry.time);
  return (
    <li>
      <button className="log-row" aria-expanded={open} onClick={() => setOpen(!open)}>
        <span className="tag" data-tone={tones[entry.result]}>
          {entry.kind === "stop" ? "Stopped" : results[entry.result]}
        </span>
        <span className={`grow one-line ${entry.kind === "change" ? "" : "mono"}`}>{entry.summary}</span>
        {entry.contained && <span className="tag">Contained</span>}
        <span className="muted small one-line log-who">{[entry.agent, folderName(entry.project)].filter(Boolean).join(" · ")}</span>
        <time className="muted small" dateTime={entry.time}>
          {(time.toDateString() === new Date(now).toDateString() ? today : earlier).format(time)}
        </time>
      </button>
      {open && <Details entry={entry} />}
    </li>
  );
});

function Details({ entry }: { entry: audit.Entry }) {
  const navigate = use(Navigate);
  const decider = deciders[entry.decided_by] ?? entry.decided_by;
  const facts = {
    Reason: entry.reason,
    "Decided by": entry.answer ? `${decider}: ${answers[entry.answer]}` : decider,
    Waited: entry.waited_ms > 0 && `${(entry.waited_ms / 1000).toLocaleString("en", { maximumFractionDigits: 1 })} s`,
    Outcome: outcomes[entry.outcome],
    Class: classes[entry.class],
    Agent: entry.agent,
    Connector: entry.connector,
    Project: entry.project,
    Folder: entry.folder !== entry.project && entry.folder,
    Mode: entry.mode && modeLabel(entry.mode),
    Organization: entry.organization,
    Time: `${exact.format(new Date(entry.time))}, row ${entry.seq}`,
  };
  return (
    <div className="log-details">
      <pre className="code">{entry.detail || entry.summary}</pre>
      <dl>
        {Object.entries(facts).map(
          ([name, fact]) =>
            fact && (
              <div key={name}>
                <dt className="muted">{name}</dt>
                <dd>{fact}</dd>
              </div>
            ),
        )}
      </dl>
      {entry.session && (
        <p>
          <button className="button" onClick={() => navigate(sessionAddress(entry.session, entry.seq))}>
            {entry.points.length > 0 ? "See its changes, or undo" : "See its session"}
          </button>
        </p>
      )}
    </div>
  );
}
