import "./chat.css";

import { use, useState } from "react";

import * as backend from "../../wailsjs/go/desktop/Chat";
import type { store } from "../../wailsjs/go/models";
import { useLive } from "../backend";
import { ago, folderName } from "../format";
import { Navigate } from "../frame/navigate";
import { useWaiting } from "../needs-you/cards";
import { useDefaultMode } from "../settings/useDefaultMode";
import { SearchField } from "../ui/fields";
import { Facts, Page, Problem, Section } from "../ui/Page";
import { useNow } from "../ui/useNow";
import { Composer } from "./Composer";
import { Conversation } from "./Conversation";
import { Models, NoModel, useModels } from "./Models";
import { type Place, PlaceFields } from "./Place";
import { Status } from "./Transcript";
import { useKept } from "./useKept";

export function Chat({ at }: { at: string }) {
  const models = useModels();
  if (at && at !== "models") return <Conversation id={at} />;
  if (!models) return null;
  return at && models.length > 0 ? <Models models={models} /> : <Start models={models} />;
}

function Start({ models }: { models: store.Model[] }) {
  const navigate = use(Navigate);
  const [place, setPlace] = useKept<Place>("place", { folder: "", workspace: "" });
  const [pickedModel, setModel] = useKept("model", "");
  const [pickedMode, setMode] = useKept("mode", "");
  const usual = useDefaultMode()?.mode ?? "";
  const staged = useLive("project mode", backend.ProjectMode, place.folder).data || usual;
  const newest = useLive("chats", backend.Find, place.workspace, "", 1).data?.[0];
  const model = [pickedModel, newest?.modelId].find((id) => models.some((m) => m.id === id)) ?? models[0]?.id;

  async function send(text: string) {
    const id = await backend.Send({ chat: "", text, modelId: model ?? "", mode: pickedMode, ...place });
    setMode("");
    navigate(`chat/${id}`);
  }

  if (!model && !newest) return <NoModel title="Chat" />;
  return (
    <Page title="Chat" lead="Your own model, with your connectors. Whatever it does goes through the gate.">
      <Composer chat="" mode={pickedMode || staged} model={model ?? ""} onMode={async (mode) => setMode(mode)} onModel={setModel} onSend={send}>
        <PlaceFields place={place} onChange={setPlace} />
      </Composer>
      {newest && <Chats workspace={place.workspace} />}
    </Page>
  );
}

const pageSize = 30;

function Chats({ workspace }: { workspace: string }) {
  const navigate = use(Navigate);
  const [text, setText] = useState("");
  const [limit, setLimit] = useState(pageSize);
  const { data: chats = [], error } = useLive("chats", backend.Find, workspace, text, limit + 1);
  const waiting = useWaiting().data ?? [];
  const now = useNow();
  return (
    <Section title={workspace ? `Chats in ${workspace}` : "Your chats"}>
      <SearchField label="Search chats" value={text} onChange={setText} />
      <Problem error={error} />
      {text && chats.length === 0 && <p className="muted">No chat matches.</p>}
      {chats.length > 0 && (
        <div className="rows">
          {chats.slice(0, limit).map((chat) => (
            <button key={chat.id} className="row-link" onClick={() => navigate(`chat/${chat.id}`)}>
              <div className="grow">
                <strong className="one-line">{chat.title}</strong>
                <Facts>
                  {ago(chat.startedAt, now)}
                  {folderName(chat.folder)}
                </Facts>
              </div>
              {chat.status === "running" && <Status status={waiting.some(({ session }) => session === chat.id) ? "needs you" : "running"} />}
            </button>
          ))}
        </div>
      )}
      {chats.length > limit && (
        <button className="button" onClick={() => setLimit(limit + pageSize)}>
          Show more
        </button>
      )}
    </Section>
  );
}
