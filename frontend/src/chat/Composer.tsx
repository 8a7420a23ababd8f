import { ArrowUp, Square } from "lucide-react";
import { type ReactNode, useEffect, useLayoutEffect, useRef, useState } from "react";

import { useChange } from "../backend";
import { useSetMode } from "../settings/Modes";
import { Problem } from "../ui/Page";
import { ModelPicker } from "./Models";
import { PermissionsDialog, Shield } from "./Shield";
import { useKept } from "./useKept";

const command = "/permissions";

type Props = {
  /** Empty until the first message creates the chat. */
  chat: string;
  mode: string;
  model: string;
  onMode: (mode: string) => Promise<void>;
  onModel: (id: string) => void;
  onSend: (text: string) => Promise<unknown>;
  /** Set while the chat is answering. */
  onStop?: () => void;
  children?: ReactNode;
};

export function Composer({ chat, mode, model, onMode, onModel, onSend, onStop, children }: Props) {
  const [draft, setDraft] = useKept(`draft ${chat}`, "");
  const [permissions, setPermissions] = useState(false);
  const [pickMode, modeFeedback] = useSetMode("this chat", onMode);
  const area = useRef<HTMLTextAreaElement>(null);
  const send = useChange(async (text: string) => {
    await onSend(text);
    // What was typed since stays.
    const now = area.current?.value ?? text;
    setDraft(now.startsWith(text) ? now.slice(text.length) : now);
  });
  const shield = { mode, pending: !chat, onPick: pickMode };
  const commanding = draft.startsWith("/") && command.startsWith(draft.trim());

  useEffect(() => area.current?.focus(), []);
  useLayoutEffect(() => {
    // WebKit has no field-sizing.
    const { style } = area.current!;
    style.height = "auto";
    if (draft) style.height = `${area.current!.scrollHeight}px`;
  }, [draft]);

  function submit() {
    if (commanding) {
      setDraft("");
      setPermissions(true);
    } else if (draft.trim() && !onStop && !send.isPending) {
      send.mutate(draft);
    }
  }

  return (
    <div className="composer-area">
      <Problem error={send.error} />
      {modeFeedback}
      <div className="composer">
        {commanding && (
          <button className="menu-item" onClick={submit}>
            <code>{command}</code> <span className="muted">Change the mode, or revoke remembered choices</span>
          </button>
        )}
        <textarea
          ref={area}
          rows={2}
          aria-label="Message"
          placeholder="Ask anything, or type / for permissions"
          value={draft}
          onChange={(event) => setDraft(event.target.value)}
          onKeyDown={(event) => {
            // WebKit ends a composition before its Enter arrives, and marks that key 229.
            if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing || event.keyCode === 229) return;
            event.preventDefault();
            submit();
          }}
        />
        <div className="composer-row">
          <ModelPicker value={model} onChange={onModel} />
          <Shield {...shield} />
          <span className="grow" />
          {onStop ? (
            <button key="stop" className="button" onClick={onStop}>
              <Square size={12} aria-hidden /> Stop
            </button>
          ) : (
            <button key="send" className="button solid send" aria-label="Send" onClick={submit}>
              <ArrowUp size={16} aria-hidden />
            </button>
          )}
        </div>
      </div>
      {children}
      {permissions && <PermissionsDialog shield={shield} onClose={() => setPermissions(false)} />}
    </div>
  );
}
