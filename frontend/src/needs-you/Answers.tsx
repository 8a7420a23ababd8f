import { ChevronDown, MessageSquareText } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { useId, useRef, useState } from "react";
import { flushSync } from "react-dom";

import type { present } from "../../wailsjs/go/models";
import { Connect } from "../connectors/Health";
import { Menu } from "../ui/fields";
import { Widen } from "./Widen";

const modifier = navigator.userAgent.includes("Mac") ? { name: "Meta", sign: "⌘" } : { name: "Control", sign: "Ctrl" };
const keys: Record<string, string> = { deny: "D", once: "Enter", always: "Shift+Enter" };

type Props = {
  card: present.Card;
  settled: boolean;
  /** Undefined until the person asks to add a note. */
  note: string | undefined;
  onNote: (note: string) => void;
  onAnswer: (answer: string) => void;
};

/** Deny, Allow once, and the widest answer on offer whose menu has the narrower ones and the ways to be asked less. */
export function Answers({ card, settled, note, onNote, onAnswer }: Props) {
  const [deny, once, ...remembering] = card.offers;
  const widest = remembering.pop();
  const coversId = useId();
  const noteField = useRef<HTMLInputElement>(null);

  const [widening, setWidening] = useState<present.Widening>();
  const widenings = card.widenings.map((offered) => (
    <DropdownMenu.Item key={offered.label} className="menu-item stacked" onSelect={() => setWidening(offered)}>
      <span>{offered.label}</span>
      <span className="muted small">{offered.covers}</span>
    </DropdownMenu.Item>
  ));

  // Only this gives the field the focus. A reworded card comes with its note, and must not take it.
  function addNote() {
    flushSync(() => onNote(""));
    noteField.current?.focus();
  }

  const button = (offer: present.Offer | undefined) => {
    const key = offer && keys[offer.answer];
    return (
      offer && (
        <button
          className="button"
          aria-disabled={!settled}
          aria-describedby={offer === widest ? coversId : undefined}
          aria-keyshortcuts={key && `${modifier.name}+${key}`}
          title={key && `${modifier.sign}+${key}`}
          onClick={() => onAnswer(offer.answer)}
        >
          {offer.label}
        </button>
      )
    );
  };

  return (
    <>
      {note !== undefined && (
        <input
          ref={noteField}
          type="text"
          className="note"
          aria-label="Note to the agent, sent with Deny"
          placeholder="Tell the agent why, or what to do instead. Enter denies."
          value={note}
          onChange={(event) => onNote(event.target.value)}
        />
      )}
      <div className="answers">
        {button(deny)}
        {note === undefined && (
          <button className="button quiet add-note" title="Add a note" onClick={addNote}>
            <MessageSquareText size={15} aria-hidden />
            <span className="wide-only">Add a note</span>
          </button>
        )}
        <span className="grow" />
        {card.connectFirst && <Connect name={card.subject?.connector ?? ""} label="Connect first" disabled={!settled} />}
        {remembering.length === 0 && widenings.length > 0 && (
          <Menu
            trigger={
              <button className="button quiet" aria-disabled={!settled}>
                Ask less <ChevronDown size={14} aria-hidden />
              </button>
            }
          >
            {widenings}
          </Menu>
        )}
        {button(once)}
        {widest && (
          <span className="split">
            {button(widest)}
            {remembering.length > 0 && (
              <Menu
                trigger={
                  <button className="button" aria-label="More answers" aria-disabled={!settled}>
                    <ChevronDown size={14} aria-hidden />
                  </button>
                }
              >
                {remembering.map((offer) => (
                  <DropdownMenu.Item key={offer.answer} className="menu-item stacked" onSelect={() => onAnswer(offer.answer)}>
                    <span>{offer.label}</span>
                    <span className="muted small">{offer.covers}</span>
                  </DropdownMenu.Item>
                ))}
                {widenings.length > 0 && <DropdownMenu.Separator className="menu-separator" />}
                {widenings}
              </Menu>
            )}
          </span>
        )}
      </div>
      {widening && <Widen card={card} widening={widening} onClose={() => setWidening(undefined)} />}
      {widest && (
        <p id={coversId} className="muted small covers">
          {widest.label} {widest.covers.replace(/^C/, "c")}
        </p>
      )}
    </>
  );
}
