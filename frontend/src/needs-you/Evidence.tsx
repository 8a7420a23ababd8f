import { ChevronRight } from "lucide-react";
import { useId, useState } from "react";

import type { action } from "../../wailsjs/go/models";

/** Keeps the height that it opens with, so that fresher evidence moves no button, and brings the first marked line into view. */
function open(panel: HTMLElement | null) {
  if (!panel) return;
  panel.style.height = `${panel.offsetHeight}px`;
  const marked = panel.querySelector<HTMLElement>("[data-marked]");
  if (marked && marked.offsetTop + marked.offsetHeight > panel.clientHeight) panel.scrollTop = marked.offsetTop - panel.clientHeight / 2;
}

/** One line, which opens. It is as high before the evidence arrives as after. */
export function Evidence({ evidence }: { evidence: action.Evidence }) {
  const [opened, setOpened] = useState(false);
  const panelId = useId();
  const shown = opened && !evidence.pending;
  return (
    <>
      <button
        className="evidence-line"
        data-warns={evidence.warns || undefined}
        title={evidence.summary}
        aria-expanded={shown}
        aria-controls={shown ? panelId : undefined}
        aria-disabled={evidence.pending}
        onClick={() => setOpened(!opened && !evidence.pending)}
      >
        <ChevronRight size={14} aria-hidden />
        <span>{evidence.summary}</span>
      </button>
      {shown && (
        // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- a keyboard must be able to scroll it
        <section ref={open} id={panelId} className="evidence" tabIndex={0} aria-labelledby={`${panelId}-0`}>
          {[...evidence.sections.entries()].map(([position, section]) => (
            <div key={position}>
              <h3 id={`${panelId}-${position}`}>{section.heading}</h3>
              {section.notes.length > 0 && <p className="muted">{section.notes.join(" ")}</p>}
              {section.lines.length > 0 && <Lines lines={section.lines} />}
            </div>
          ))}
        </section>
      )}
    </>
  );
}

function Lines({ lines }: { lines: action.Line[] }) {
  return (
    <div className="evidence-lines">
      {[...lines.entries()].map(([position, { text, note, marked }]) => (
        <div key={position} data-marked={marked || undefined}>
          <code>{marked ? <mark>{text}</mark> : text || " "}</code>
          {note && <span>{note}</span>}
        </div>
      ))}
    </div>
  );
}
