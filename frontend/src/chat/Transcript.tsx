import { useQuery } from "@tanstack/react-query";
import { ChevronRight } from "lucide-react";
import { useEffect, useLayoutEffect, useRef, useState } from "react";

import * as backend from "../../wailsjs/go/desktop/Chat";
import type { assistant, desktop, store } from "../../wailsjs/go/models";
import { EventsOn } from "../../wailsjs/runtime/runtime";
import { useChange, useLive } from "../backend";
import { Card } from "../needs-you/Card";
import { answerCard, cardQuery, type Reply, useWaiting } from "../needs-you/cards";
import { Problem } from "../ui/Page";
import { Markdown } from "./Markdown";

export const suggestTool = "suggest_next_steps";

const pageSize = 60;

/** Reads the end of a conversation, and more of it on request. */
export function useTranscript(id: string) {
  const [from, setFrom] = useState(-pageSize);
  const { data, error, isFetchedAfterMount } = useLive("transcript", backend.Transcript, id, from);
  // The first message shown stays put as more arrive, or all below it would move.
  if (from < 0 && isFetchedAfterMount && data?.messages[0]) setFrom(data.messages[0].seq);
  return { transcript: from < 0 ? undefined : data, error, showEarlier: () => setFrom(Math.max(1, from - pageSize)) };
}

type Props = {
  transcript: assistant.Transcript;
  showEarlier: () => void;
  /** Counts the times that the page has scrolled by itself, which moves the cards. */
  shift?: number;
};

export function Transcript({ transcript: { conversation, messages }, showEarlier, shift = 0 }: Props) {
  // A held call's card has a session of its own, named after its run.
  const waiting = useWaiting().data?.filter((card) => card.session.split("/")[0] === conversation.id) ?? [];
  const answer = useChange(answerCard);
  return (
    <div className="transcript">
      <Earlier first={messages[0]?.seq ?? 1} onShow={showEarlier} />
      {messages.map((message) => {
        if (message.role !== "call") return <Words key={message.seq} message={message} />;
        const card = waiting.find(({ call }) => call === String(message.seq));
        if (card) return <InlineCard key={card.id} waiting={card} shift={shift + waiting.length} onAnswer={answer.mutate} />;
        return message.tool !== suggestTool && <Call key={message.seq} conversation={conversation.id} call={message} />;
      })}
      <Problem error={answer.error} />
      {conversation.status === "running" && <Arriving conversation={conversation.id} after={messages.at(-1)?.seq ?? 0} idle={waiting.length > 0} />}
    </div>
  );
}

/** Offers the messages before the first, and keeps the reader's place when they arrive. WebKit does not by itself. */
function Earlier({ first, onShow }: { first: number; onShow: () => void }) {
  const place = useRef<{ first: number; scroller: Element; fromEnd: number }>(undefined);
  useLayoutEffect(() => {
    if (!place.current || place.current.first === first) return;
    const { scroller, fromEnd } = place.current;
    scroller.scrollTo({ top: scroller.scrollHeight - fromEnd });
    place.current = undefined;
  }, [first]);

  function show() {
    const scroller = document.querySelector("main")!;
    place.current = { first, scroller, fromEnd: scroller.scrollHeight - scroller.scrollTop };
    onShow();
  }
  return (
    first > 1 && (
      <button className="button" onClick={show}>
        Show earlier messages
      </button>
    )
  );
}

function Words({ message: { role, text } }: { message: store.Message }) {
  if (role === "user") return <p className="plain from-user">{text}</p>;
  if (role === "problem") return <Problem error={text} />;
  if (role === "notice") return <p className="muted small">{text}</p>;
  return text.trim() && <Markdown text={text} />;
}

function InlineCard({ waiting, shift, onAnswer }: { waiting: desktop.Waiting; shift: number; onAnswer: (reply: Reply) => void }) {
  const card = useQuery(cardQuery(waiting)).data;
  const [note, setNote] = useState<string>();
  return card && <Card key={card.digest} card={card} shift={shift} note={note} onNote={setNote} onAnswer={(answer) => onAnswer({ card, answer, note })} />;
}

const tones: Record<string, string> = { held: "ask", failed: "deny", denied: "deny", refused: "deny" };

export function Status({ status }: { status: string }) {
  return (
    <span className="tag status" data-tone={tones[status]}>
      {status}
    </span>
  );
}

function Call({ conversation, call }: { conversation: string; call: store.Message }) {
  const [open, setOpen] = useState(false);
  return (
    <details className="call" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <ChevronRight size={14} aria-hidden />
        <code className="grow one-line">
          {call.tool.replace("__", " / ")} <span className="muted">{call.summary}</span>
        </code>
        <Status status={call.status} />
      </summary>
      {open && <CallDetails conversation={conversation} seq={call.seq} />}
    </details>
  );
}

function CallDetails({ conversation, seq }: { conversation: string; seq: number }) {
  const { data, error } = useLive("call", backend.Call, conversation, seq);
  if (!data) return <Problem error={error} />;
  return (
    <>
      <pre className="muted">{data.arguments}</pre>
      {data.text && <pre>{data.text}</pre>}
    </>
  );
}

/** The reply that is being streamed, until the stored one takes its place. */
function Arriving({ conversation, after, idle }: { conversation: string; after: number; idle: boolean }) {
  const [draft, setDraft] = useState<assistant.Draft>();
  useEffect(() => {
    // One read at a time, so that a slow page skips ahead and does not fall behind.
    let reading = false;
    let stale = false;
    async function read() {
      stale = true;
      if (reading) return;
      for (reading = true; stale; ) {
        stale = false;
        const latest = await backend.Draft(conversation);
        if (latest.text) setDraft(latest);
      }
      reading = false;
    }
    void read();
    return EventsOn("streamed", () => void read());
  }, [conversation]);
  if (draft && draft.seq > after) return <Markdown text={draft.text} />;
  return !idle && <output className="muted working">Working…</output>;
}
