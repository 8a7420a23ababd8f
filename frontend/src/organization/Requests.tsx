import { MessageSquarePlus } from "lucide-react";
import { use, useId, useState } from "react";

import { DismissRequest, RequestConnector } from "../../wailsjs/go/desktop/Organization";
import type { store } from "../../wailsjs/go/models";
import { useChange } from "../backend";
import { Navigate } from "../frame/navigate";
import { Dialog } from "../ui/Dialog";
import { TextField } from "../ui/fields";
import { Problem } from "../ui/Page";

export function RequestButton() {
  const [open, setOpen] = useState(false);
  const [wish, setWish] = useState("");
  const send = useChange(RequestConnector);
  const close = () => {
    setOpen(false);
    setWish("");
    send.reset();
  };
  return (
    <>
      <button className="button" onClick={() => setOpen(true)}>
        Request a connector
      </button>
      {open && (
        <Dialog
          title="Request a connector"
          description={send.data ?? "Your administrators decide which connectors the organization provides."}
          confirm={send.data ? "Done" : "Send"}
          change={send}
          onConfirm={send.data ? close : () => send.mutate(wish)}
          onClose={close}
        >
          {!send.data && <TextField label="Which one, and what for" placeholder="Linear, to file bugs" value={wish} onChange={setWish} />}
        </Dialog>
      )}
    </>
  );
}

/** A member's request, under an administrator's Needs you. */
export function MemberRequest({ request }: { request: store.Request }) {
  const dismiss = useChange(() => DismissRequest(request.id));
  const navigate = use(Navigate);
  const titleId = useId();
  return (
    <article className="card" aria-labelledby={titleId}>
      <header className="card-header">
        <span className="card-icon">
          <MessageSquarePlus size={17} aria-hidden />
        </span>
        <div className="grow">
          <h2 id={titleId}>{request.from} asks for a connector</h2>
          <p>{request.text}</p>
        </div>
      </header>
      <footer className="card-footer">
        <Problem error={dismiss.error} />
        <div className="answers">
          <button className="button" onClick={() => dismiss.mutate()}>
            Dismiss
          </button>
          <span className="grow" />
          <button className="button" onClick={() => navigate("connectors")}>
            Open Connectors
          </button>
        </div>
      </footer>
    </article>
  );
}
