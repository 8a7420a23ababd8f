import "./sessions.css";

import { ChevronRight } from "lucide-react";
import { use, useState } from "react";

import { List } from "../../wailsjs/go/desktop/Sessions";
import type { rewind } from "../../wailsjs/go/models";
import { useLive } from "../backend";
import { Navigate } from "../frame/navigate";
import { Page, Problem, Section } from "../ui/Page";
import { readAddress, sessionAddress } from "./address";
import { Session, SessionFacts, SessionMode, State } from "./Session";
import { Storage, Troubles } from "./Storage";

const pageSize = 10;

export function Sessions({ at }: { at: string }) {
  return at ? <Session {...readAddress(at)} /> : <Overview />;
}

function Overview() {
  const [limit, setLimit] = useState(pageSize);
  const { data = [], error, isPending } = useLive("sessions", List, limit + 1);
  const live = data.filter(({ state }) => state !== "ended");
  const past = data.filter(({ state }) => state === "ended");
  return (
    <Page title="Sessions" lead="See what each agent changed, and undo it.">
      <Problem error={error} />
      <Troubles />
      <Section title="Live sessions" lead={live.length > 0 ? "A change of mode applies to a session's later actions." : !isPending && "None now. A session starts when an agent or a shell first asks."}>
        <Rows sessions={live} />
      </Section>
      {past.length > 0 && (
        <Section title="Past sessions">
          <Rows sessions={past.slice(0, limit)} />
          {past.length > limit && (
            <button className="button" onClick={() => setLimit(limit * 3)}>
              Show more
            </button>
          )}
        </Section>
      )}
      <Storage />
    </Page>
  );
}

function Rows({ sessions }: { sessions: rewind.Session[] }) {
  const navigate = use(Navigate);
  if (sessions.length === 0) return null;
  return (
    <ul className="rows sessions">
      {sessions.map((session) => (
        <li key={session.id}>
          <div className="grow">
            <button className="session-name" onClick={() => navigate(sessionAddress(session.id))}>
              <strong className="one-line">{session.name || session.agent}</strong>
              <ChevronRight size={14} className="muted" aria-hidden />
            </button>
            <SessionFacts session={session} />
          </div>
          {session.state === "waiting" && <State session={session} />}
          <SessionMode session={session} />
        </li>
      ))}
    </ul>
  );
}
