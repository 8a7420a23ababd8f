import { Cable, Cpu, Eye, FilePen, GitBranch, Globe, type LucideIcon, Plug, SquareTerminal, Undo2 } from "lucide-react";
import { use, useId, useRef, useState } from "react";

import type { present } from "../../wailsjs/go/models";
import { Navigate } from "../frame/navigate";
import { Facts } from "../ui/Page";
import { useNow } from "../ui/useNow";
import { Answers } from "./Answers";
import { useFindings } from "./cards";
import { Evidence } from "./Evidence";
import { onShortcut, restFocus } from "./shortcuts";
import { Subject } from "./Subject";
import { useSettled } from "./useSettled";

const icons: Record<string, LucideIcon> = { command: SquareTerminal, tool: Plug, read: Eye, edit: FilePen, fetch: Globe, connect: Cable, undo: Undo2 };

type Props = {
  card: present.Card;
  shift: number;
  /** Undefined where there is no other card to answer it with. */
  ticked?: boolean;
  onTick?: (ticked: boolean) => void;
  /** Undefined until the person asks to add a note. */
  note: string | undefined;
  onNote: (note: string) => void;
  onAnswer: (answer: string) => void;
};

export function Card({ card: asRead, shift, ticked, onTick, note, onNote, onAnswer }: Props) {
  const card = { ...asRead, ...useFindings(asRead) };
  const element = useRef<HTMLElement>(null);
  const settled = useSettled(element, shift);
  const navigate = use(Navigate);
  const titleId = useId();
  const Icon = card.class === "device" ? Cpu : (icons[card.subject?.kind ?? ""] ?? Plug);

  function answer(chosen: string) {
    if (!settled || !card.offers.some((offer) => offer.answer === chosen)) return;
    restFocus();
    onAnswer(chosen);
  }

  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-element-interactions -- its buttons give the same answers
    <article ref={element} className="card" tabIndex={-1} aria-labelledby={titleId} data-risk={card.risk.split(" ")[0]} onKeyDown={onShortcut(answer)}>
      <header className="card-header">
        <span className="card-icon">
          <Icon size={17} aria-hidden />
        </span>
        <div className="grow">
          <h2 id={titleId} className={card.evidence ? "one-line" : undefined} title={card.evidence ? card.title : undefined}>
            {card.title}
          </h2>
          <Facts>
            <span className="risk">{card.risk}</span>
            {card.sandbox && <span>{card.sandbox}</span>}
            {card.projectName && <span title={card.project}>{card.projectName}</span>}
            <span>{card.organization}</span>
            <TimeLeft until={card.expiresAt} />
          </Facts>
          <Session card={card} />
        </div>
        {ticked !== undefined && <input type="checkbox" aria-label={`Tick: ${card.title}`} checked={ticked} onChange={(event) => onTick?.(event.target.checked)} />}
      </header>
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- a keyboard must be able to scroll it */}
      <section className="card-body" tabIndex={0} aria-label={`Details: ${card.title}`}>
        <Subject card={card} />
      </section>
      {card.evidence && <Evidence evidence={card.evidence} />}
      <footer className="card-footer">
        <p className="muted">
          {card.reason}{" "}
          <button className="link" onClick={() => navigate(rulesPage(card.subject))}>
            Manage rules
          </button>
        </p>
        <Answers card={card} settled={settled} note={note} onNote={onNote} onAnswer={answer} />
      </footer>
    </article>
  );
}

/** Tells one session's cards from another's. It is one line from the start, whatever arrives later. */
function Session({ card: { sessionName, branch, folder } }: { card: present.Card }) {
  return (
    <p className="card-session muted small">
      {sessionName && <span className="one-line" title={sessionName}>“{sessionName}”</span>}
      {branch && (
        <span className="one-line card-branch" title={`Branch: ${branch}`}>
          <GitBranch size={12} aria-label="Branch" /> {branch}
        </span>
      )}
      <span className="one-line card-folder" title={folder}>
        <bdi dir="ltr">{folder}</bdi>
      </span>
    </p>
  );
}

/** A connector's rules are on its own page. An agent's own server, named "agent:server", has none. */
function rulesPage(subject: present.Subject | undefined): string {
  return subject?.kind === "tool" && !subject.connector.includes(":") ? `connectors/${subject.connector}` : "settings/rules";
}

function TimeLeft({ until }: { until: number }) {
  const [soon, setSoon] = useState(false);
  const seconds = Math.max(0, Math.ceil((until - useNow(soon ? 1000 : 10_000)) / 1000));
  if (seconds < 100 && !soon) setSoon(true);
  const minutes = Math.round(seconds / 60);
  const hours = Math.round(minutes / 60);
  return <span>{seconds < 90 ? `${seconds} s` : minutes < 120 ? `${minutes} min` : hours < 48 ? `${hours} h` : `${Math.round(hours / 24)} days`} left</span>;
}
