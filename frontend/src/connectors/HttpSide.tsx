import { useState } from "react";

import { HTTP, NewKey, RevokeKey, SetHTTP } from "../../wailsjs/go/desktop/Connectors";
import { useChange, useLive } from "../backend";
import { ago } from "../format";
import { Dialog } from "../ui/Dialog";
import { Checkbox, TextField } from "../ui/fields";
import { Problem, Section } from "../ui/Page";
import { useNow } from "../ui/useNow";

export function HttpSide() {
  const status = useLive("http", HTTP).data;
  const [name, setName] = useState("");
  const [folder, setFolder] = useState("");
  const [port, setPort] = useState("47862");
  const turn = useChange(SetHTTP);
  const make = useChange(() => NewKey(name, folder));
  const revoke = useChange(RevokeKey);
  const [revoking, setRevoking] = useState<{ id: string; name: string }>();
  const now = useNow();

  function clear() {
    setName("");
    setFolder("");
  }

  function revoked() {
    make.reset();
    setRevoking(undefined);
  }

  const lead = (
    <>
      An agent gets them all by running <code>byleave mcp</code>. The Agents screen sets that up.
    </>
  );
  return (
    <Section title="How agents reach them" lead={lead}>
      <Checkbox label="Also serve them over HTTP, to this machine only" checked={!!status?.address} onChange={(on) => turn.mutate(on ? Number(port) || -1 : 0)} />
      {turn.error && <TextField label="Port to try instead" inputMode="numeric" value={port} onChange={setPort} />}
      <Problem error={turn.error ?? status?.problem} />
      {status?.address && (
        <>
          <pre className="code">{make.data ? `${status.address}\nAuthorization: Bearer ${make.data}` : status.address}</pre>
          {make.data && <output className="muted">Copy the key now. It is not shown again.</output>}
          {status.keys.length > 0 && (
            <ul className="rows">
              {status.keys.map((key) => (
                <li key={key.id}>
                  <div className="grow">
                    <strong>{key.name}</strong>
                    <p className="muted small one-line" title={key.folder}>
                      {key.folder ? `Its calls belong to ${key.folder}` : "Its calls belong to no project"}
                    </p>
                  </div>
                  <span className="muted small">Made {ago(key.createdAt, now)}</span>
                  <button className="button" aria-label={`Revoke the key of ${key.name}`} onClick={() => setRevoking(key)}>
                    Revoke…
                  </button>
                </li>
              ))}
            </ul>
          )}
          <form
            className="inline-form"
            onSubmit={(event) => {
              event.preventDefault();
              make.mutate(undefined, { onSuccess: clear });
            }}
          >
            <TextField label="Each client needs its own key. Its cards will show this name" placeholder="Cursor" value={name} onChange={setName} />
            <TextField label="Project folder, whose rules its calls follow" className="mono" placeholder="None, or a path such as ~/code/app" value={folder} onChange={setFolder} />
            <button className="button">Make a key</button>
          </form>
          <Problem error={make.error} />
          {revoking && (
            <Dialog
              title={`Revoke the key of ${revoking.name}?`}
              description="Its sessions and waiting cards end. A key cannot be brought back, so that client would need a new one."
              confirm="Revoke"
              danger
              change={revoke}
              onConfirm={() => revoke.mutate(revoking.id, { onSuccess: revoked })}
              onClose={() => setRevoking(undefined)}
            />
          )}
        </>
      )}
    </Section>
  );
}
