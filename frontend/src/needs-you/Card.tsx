import { Cable, Cpu, Eye, FilePen, Globe, type LucideIcon, Plug, SquareTerminal } from "lucide-react";
import { use, useEffect, useEffectEvent, useId, useRef, useState } from "react";

import type { present } from "../../wailsjs/go/models";
import { Navigate } from "../frame/navigate";
import { Facts } from "../ui/Page";
import { useNow } from "../ui/useNow";
import { Answers } from "./Answers";
import { Subject } from "./Subject";
import { useSettled } from "./useSettled";

const icons: Record<string, LucideIcon> = { command: SquareTerminal, tool: Plug, read: Eye, edit: FilePen, fetch: Globe, connect: Cable };

type Props = {
  card: present.Card;
  /** The first card takes the shortcuts while no other has the focus. */
  first: boolean;
  shift: number;
  /** Undefined where there is no other card to answer it with. */
  ticked?: boolean;
  onTick?: (ticked: boolean) => void;
  onAnswer: (answer: string, note: string) => void;
};

export function Card({ card, first, shift, ticked, onTick, onAnswer }: Props) {
  const element = useRef<HTMLElement>(null);
  const settled = useSettled(element, shift);
  const [note, setNote] = useState<string>();
  const navigate = use(Navigate);
  const titleId = useId();
  const Icon = card.class === "device" ? Cpu : (icons[card.subject?.kind ?? ""] ?? Plug);

  function answer(chosen: string) {
    if (!settled || !card.offers.some((offer) => offer.answer === chosen)) return;
    // Focus must not fall on another card's buttons, or be lost with this one.
    document.querySelector("h1")?.focus({ preventScroll: true });
    onAnswer(chosen, chosen === "deny" ? (note ?? "") : "");
  }

  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const chosen = shortcut(event);
    if (chosen && element.current && isTarget(element.current, first)) {
      event.preventDefault();
      answer(chosen);
    }
  });
  useEffect(() => {
    document.addEventListener("keydown", onKey);
    return () => document.removeEventListener("keydown", onKey);
  }, []);

  return (
    <article ref={element} className="card" aria-labelledby={titleId} data-risk={card.risk.split(" ")[0]}>
      <header className="card-header">
        <span className="card-icon">
          <Icon size={17} aria-hidden />
        </span>
        <div className="grow">
          <h2 id={titleId}>{card.title}</h2>
          <Facts>
            <span className="risk">{card.risk}</span>
            {card.projectName && <span title={card.project}>{card.projectName}</span>}
            <span>{card.organization}</span>
            <TimeLeft until={card.expiresAt} />
          </Facts>
        </div>
        {ticked !== undefined && <input type="checkbox" aria-label={`Tick: ${card.title}`} checked={ticked} onChange={(event) => onTick?.(event.target.checked)} />}
      </header>
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- a keyboard must be able to scroll it */}
      <section className="card-body" tabIndex={0} aria-label={`Details: ${card.title}`}>
        <Subject card={card} />
      </section>
      <footer className="card-footer">
        <p className="muted">
          {card.reason}{" "}
          <button className="link" onClick={() => navigate(rulesPage(card.subject))}>
            Manage rules
          </button>
        </p>
        <Answers card={card} settled={settled} note={note} onNote={setNote} onAnswer={answer} />
      </footer>
    </article>
  );
}

/** A connector's rules are on its own page. An agent's own server, named "agent:server", has none. */
function rulesPage(subject: present.Subject | undefined): string {
  return subject?.kind === "tool" && !subject.connector.includes(":") ? `connectors/${subject.connector}` : "settings/rules";
}

function shortcut(event: KeyboardEvent): string | undefined {
  if (event.repeat || !(event.ctrlKey || event.metaKey) || document.querySelector("[role=dialog], [role=menu]")) return undefined;
  if (event.key === "Enter") return event.shiftKey ? "always" : "once";
  return event.key.toLowerCase() === "d" ? "deny" : undefined;
}

/** Shortcuts go to the card with the focus, or else to the first, and never to one that is out of sight. */
function isTarget(card: HTMLElement, first: boolean): boolean {
  const focused = document.activeElement?.closest(".card");
  const { top, bottom } = card.getBoundingClientRect();
  const middle = (top + bottom) / 2;
  // In a note, the same keys are expected to send it.
  const typing = document.activeElement?.matches("input[type=text]");
  return !typing && (focused ? focused === card : first) && middle > 0 && middle < window.innerHeight;
}

function TimeLeft({ until }: { until: number }) {
  const [soon, setSoon] = useState(false);
  const seconds = Math.max(0, Math.ceil((until - useNow(soon ? 1000 : 10_000)) / 1000));
  if (seconds < 100 && !soon) setSoon(true);
  const minutes = Math.round(seconds / 60);
  const hours = Math.round(minutes / 60);
  return <span>{seconds < 90 ? `${seconds} s` : minutes < 120 ? `${minutes} min` : hours < 48 ? `${hours} h` : `${Math.round(hours / 24)} days`} left</span>;
}
