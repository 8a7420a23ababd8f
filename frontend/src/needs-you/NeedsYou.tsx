import "./needs-you.css";

import { useQueries } from "@tanstack/react-query";
import { useRef, useState } from "react";

import { Reviews } from "../../wailsjs/go/desktop/Connectors";
import { Requests } from "../../wailsjs/go/desktop/Organization";
import type { present } from "../../wailsjs/go/models";
import { FirstStart } from "../agents/FirstStart";
import { useChange, useLive } from "../backend";
import { count } from "../format";
import { MemberRequest } from "../organization/Requests";
import { Page, Problem } from "../ui/Page";
import { AllClear, useTrial } from "./AllClear";
import { Card } from "./Card";
import { answerCard, cardQuery, type Reply, useWaiting } from "./cards";
import { ToolReview } from "./ToolReview";
import { useSettled } from "./useSettled";

const pageSize = 20;

/** Counts what waits for the person besides cards: tools to review, and members' requests. */
export function useOtherNeeds(): number {
  return (useLive("reviews", Reviews).data?.length ?? 0) + (useLive("requests", Requests).data?.length ?? 0);
}

export function NeedsYou() {
  const waiting = useWaiting();
  const [shown, setShown] = useState(pageSize);
  // Ticks are kept by digest, so a card that changes loses its tick.
  const [tickedDigests, setTicked] = useState<string[]>([]);
  const trial = useTrial();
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

  if (!waiting.data) return <Problem error={waiting.error} />;
  return (
    <Page title="Needs you">
      {total + requests.length === 0 && (
        <>
          <FirstStart />
          <AllClear trial={trial} />
        </>
      )}
      {cards.map((card, index) => (
        <Card
          key={card.digest}
          card={card}
          first={index === 0}
          shift={departures}
          ticked={all.length > 1 ? ticked.includes(card) : undefined}
          onTick={(on) => setTicked((digests) => (on ? [...digests, card.digest] : digests.filter((d) => d !== card.digest)))}
          onAnswer={(chosen, note) => answer.mutate([{ card, answer: chosen, note }])}
        />
      ))}
      {reviews.map((review) => (
        <ToolReview key={review.connector + review.digest} review={review} shift={departures} />
      ))}
      {requests.map((request) => (
        <MemberRequest key={request.id} request={request} />
      ))}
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
          {ticked.length > 0 && (
            <Together cards={ticked} onClear={() => setTicked([])} onAnswer={(chosen) => answer.mutate(ticked.map((card) => ({ card, answer: chosen })))} />
          )}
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

function Together({ cards, onAnswer, onClear }: { cards: present.Card[]; onAnswer: (answer: string) => void; onClear: () => void }) {
  const row = useRef<HTMLDivElement>(null);
  const settled = useSettled(row);
  return (
    <div className="dock-row" ref={row}>
      <span className="grow">{count(cards.length, "card")} ticked</span>
      <button className="button quiet" onClick={onClear}>
        Clear
      </button>
      <button className="button" aria-disabled={!settled} onClick={() => settled && onAnswer("deny")}>
        Deny {cards.length}
      </button>
      {!cards.some((card) => card.connectFirst) && (
        <button className="button" aria-disabled={!settled} onClick={() => settled && onAnswer("once")}>
          Allow {cards.length} once
        </button>
      )}
    </div>
  );
}
