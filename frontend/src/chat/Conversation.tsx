import { ArrowLeft, Ellipsis } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { use, useState } from "react";

import * as backend from "../../wailsjs/go/desktop/Chat";
import type { store } from "../../wailsjs/go/models";
import { useChange } from "../backend";
import { folderName, visiblePath } from "../format";
import { Navigate } from "../frame/navigate";
import { Dialog } from "../ui/Dialog";
import { Menu, TextField } from "../ui/fields";
import { Page, Problem } from "../ui/Page";
import { Composer } from "./Composer";
import { suggestTool, Transcript, useTranscript } from "./Transcript";
import { useFollowEnd } from "./useFollowEnd";

export function Conversation({ id }: { id: string }) {
  const { transcript, error, showEarlier } = useTranscript(id);
  const [pickedModel, setModel] = useState<string>();
  const [follow, scrolls] = useFollowEnd();
  const model = pickedModel ?? transcript?.conversation.modelId ?? "";

  async function send(text: string) {
    await backend.Send({ chat: id, text, modelId: model, folder: "", workspace: "", mode: "" });
    const scroller = document.querySelector("main")!;
    scroller.scrollTop = scroller.scrollHeight;
  }
  const shortcut = useChange(send);
  const stop = useChange(backend.Stop);

  if (!transcript) {
    return (
      error && (
        <Page title="Chat">
          <Problem error={error} />
        </Page>
      )
    );
  }
  const { conversation, messages } = transcript;
  const last = messages.at(-1);
  const suggestions = conversation.status === "done" && last?.tool === suggestTool ? last.summary.split("\n").filter(Boolean) : [];
  return (
    <div ref={follow} className="page conversation">
      <Header chat={conversation} />
      <Transcript transcript={transcript} showEarlier={showEarlier} shift={scrolls} />
      <div className="suggestions">
        {conversation.status === "failed" && (
          <button className="button" aria-busy={shortcut.isPending} onClick={() => shortcut.mutate("")}>
            Try again
          </button>
        )}
        {suggestions.map((text) => (
          <button key={text} className="button" onClick={() => shortcut.mutate(text)}>
            {text}
          </button>
        ))}
        <Problem error={shortcut.error} />
      </div>
      <Composer
        chat={id}
        mode={conversation.mode}
        model={model}
        onMode={(mode) => backend.SetMode(id, mode)}
        onModel={setModel}
        onSend={send}
        onStop={conversation.status === "running" ? () => stop.mutate(id) : undefined}
      />
    </div>
  );
}

function Header({ chat }: { chat: store.Conversation }) {
  const navigate = use(Navigate);
  const [title, setTitle] = useState<string>();
  const [deleting, setDeleting] = useState(false);
  const rename = useChange((text: string) => backend.Rename(chat.id, text));
  const remove = useChange(() => backend.Delete(chat.id).then(() => navigate("chat")));
  return (
    <header className="conversation-header">
      <button className="button quiet" aria-label="All chats" onClick={() => navigate("chat")}>
        <ArrowLeft size={16} aria-hidden />
      </button>
      <h1 tabIndex={-1} className="grow one-line">
        {chat.title}
      </h1>
      {(chat.folder || chat.workspace) && (
        <span className="tag one-line" title={visiblePath(chat.folder)}>
          {[chat.workspace, folderName(chat.folder)].filter(Boolean).join(" · ")}
        </span>
      )}
      <Menu
        trigger={
          <button className="button quiet" aria-label="More">
            <Ellipsis size={16} aria-hidden />
          </button>
        }
      >
        <DropdownMenu.Item className="menu-item" onSelect={() => setTitle(chat.title)}>
          Rename
        </DropdownMenu.Item>
        <DropdownMenu.Item className="menu-item" onSelect={() => setDeleting(true)}>
          Delete
        </DropdownMenu.Item>
      </Menu>
      {title !== undefined && (
        <Dialog title="Rename this chat" description="The title is only for you." confirm="Rename" change={rename} onConfirm={() => rename.mutate(title, { onSuccess: () => setTitle(undefined) })} onClose={() => setTitle(undefined)}>
          <TextField label="Title" value={title} onChange={setTitle} />
        </Dialog>
      )}
      {deleting && (
        <Dialog danger title="Delete this chat?" description="Its messages are erased. The decisions on its actions stay under Activity." confirm="Delete" change={remove} onConfirm={() => remove.mutate()} onClose={() => setDeleting(false)} />
      )}
    </header>
  );
}
