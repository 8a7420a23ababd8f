import "./needs-you.css";

import { useQueries } from "@tanstack/react-query";
import { useRef, useState } from "react";

import { Reviews } from "../../wailsjs/go/desktop/Connectors";
import { Requests } from "../../wailsjs/go/desktop/Organization";
import type { present } from "../../wailsjs/go/models";
import { ContainedOffer } from "../agents/ContainedOffer";
import { FirstStart } from "../agents/FirstStart";
import { useChange, useLive } from "../backend";
import { count } from "../format";
import { MemberRequest } from "../organization/Requests";
import { useUnframedMistake } from "../settings/useDefaultMode";
import { Page, Problem } from "../ui/Page";
import { AllClear, useTrial } from "./AllClear";
import { Card } from "./Card";
import { answerCard, cardQuery, type Reply, useWaiting } from "./cards";
import { rove } from "./rove";
import { onShortcut, restFocus } from "./shortcuts";
import { ToolReview } from "./ToolReview";
import { useSettled } from "./useSettled";

const pageSize = 20;

const asOneTabStop = (list: HTMLElement | null) => (list ? rove(list) : undefined);

/** Counts what waits for the person besides cards: tools to review, and members' requests. */
export function useOtherNeeds(): number {
  return (useLive("reviews", Reviews).data?.length ?? 0) + (useLive("requests", Requests).data?.length ?? 0);
}

export function NeedsYou() {
  const waiting = useWaiting();
  const [shown, setShown] = useState(pageSize);
  // Ticks are kept by digest, so a card that changes loses its tick.
  const [tickedDigests, setTicked] = useState<string[]>([]);
  // Notes are kept by request, so a card that changes keeps its note.
  const [notes, setNotes] = useState<Record<string, string>>({});
  const answer = useChange(async (replies: Reply[]) => {
    const results = await Promise.allSettled(replies.map(answerCard));
    // An earlier answer may have settled a later card, so one failure does not stop the rest.
    return results.find((result) => result.status === "rejected")?.reason as unknown;
  });

  const all = waiting.data ?? [];
  const allReviews = useLive("reviews", Reviews).data ?? [];
  const reviews = allReviews.slice(0, Math.max(0, shown - all.length));
  const requests = useLive("requests", Requests).data ?? [];
  const total = all.length + allReviews.length;
  const cards = useQueries({ queries: all.slice(0, shown).map(cardQuery) }).flatMap((query) => query.data ?? []);
  const ticked = cards.filter((card) => tickedDigests.includes(card.digest));
  const departures = useDepartures([...cards, ...reviews].map((card) => card.digest));
  const clear = total + requests.length === 0;
  const trial = useTrial(clear);
  const mistake = useUnframedMistake();
  const give = (chosen: string, to: present.Card[]) => answer.mutate(to.map((card) => ({ card, answer: chosen, note: notes[card.id] })));

  if (!waiting.data) return <Problem error={waiting.error} />;
  return (
    <Page title="Needs you">
      <Problem error={mistake && `new requests are refused: ${mistake}`} />
      {clear && (
        <>
          <FirstStart />
          <ContainedOffer />
          <AllClear trial={trial} />
        </>
      )}
      {!clear && (
        <div className="cards" ref={asOneTabStop}>
          {cards.map((card) => (
            <Card
              key={card.digest}
              card={card}
              shift={departures}
              ticked={all.length > 1 ? ticked.includes(card) : undefined}
              onTick={(on) => setTicked((digests) => (on ? [...digests, card.digest] : digests.filter((d) => d !== card.digest)))}
              note={notes[card.id]}
              onNote={(note) => setNotes({ ...notes, [card.id]: note })}
              onAnswer={(chosen) => give(chosen, [card])}
            />
          ))}
          {reviews.map((review) => (
            <ToolReview key={review.connector + review.digest} review={review} shift={departures} />
          ))}
          {requests.map((request) => (
            <MemberRequest key={request.id} request={request} />
          ))}
        </div>
      )}
      {total > shown && (
        <button className="button" onClick={() => setShown(shown + pageSize)}>
          Show more ({(total - shown).toLocaleString("en")} not shown)
        </button>
      )}
      {(ticked.length > 0 || answer.data !== undefined) && (
        <div className="dock">
          {answer.data !== undefined && (
            <div className="dock-row">
              <Problem error={answer.data} />
              <button className="button quiet" onClick={answer.reset}>
                Dismiss
              </button>
            </div>
          )}
          {ticked.length > 0 && <Together cards={ticked} shift={departures} onClear={() => setTicked([])} onAnswer={(chosen) => give(chosen, ticked)} />}
        </div>
      )}
    </Page>
  );
}

/** Counts the times that a card has left. Each can scroll the others, wherever they are. */
function useDepartures(digests: string[]): number {
  const [seen, setSeen] = useState({ digests, departures: 0 });
  if (digests.join() !== seen.digests.join()) {
    setSeen({ digests, departures: seen.departures + Number(seen.digests.some((digest) => !digests.includes(digest))) });
  }
  return seen.departures;
}

type TogetherProps = { cards: present.Card[]; shift: number; onAnswer: (answer: string) => void; onClear: () => void };

/** The bar that answers the ticked cards, by its buttons or, while it has the focus, by the shortcuts. */
function Together({ cards, shift, onAnswer, onClear }: TogetherProps) {
  const row = useRef<HTMLFieldSetElement>(null);
  const settled = useSettled(row, shift);
  const canAllow = !cards.some((card) => card.connectFirst);

  function answer(chosen: string) {
    if (!settled || !(chosen === "deny" || (chosen === "once" && canAllow))) return;
    restFocus();
    onAnswer(chosen);
  }

  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-element-interactions -- its buttons give the same answers
    <fieldset className="dock-row together" ref={row} tabIndex={-1} aria-label="Ticked cards" onKeyDown={onShortcut(answer)}>
      <span className="grow">{count(cards.length, "card")} ticked</span>
      <button className="button quiet" onClick={onClear}>
        Clear
      </button>
      <button className="button" aria-disabled={!settled} onClick={() => answer("deny")}>
        Deny {cards.length}
      </button>
      {canAllow && (
        <button className="button" aria-disabled={!settled} onClick={() => answer("once")}>
          Allow {cards.length} once
        </button>
      )}
    </fieldset>
  );
}
