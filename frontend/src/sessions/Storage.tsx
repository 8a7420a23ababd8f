import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import * as backend from "../../wailsjs/go/desktop/Sessions";
import type { rewind } from "../../wailsjs/go/models";
import { useChange } from "../backend";
import { count, folderName, size, visiblePath } from "../format";
import { useProjectFolder } from "../settings/useProjectFolder";
import { Dialog } from "../ui/Dialog";
import { TextField } from "../ui/fields";
import { Facts, Problem, Section } from "../ui/Page";
import { Files, Skipped } from "./Files";

/** Nothing announces how far a point has got, so this asks. */
const useStorage = () =>
  useQuery({ queryKey: ["live", "storage"], queryFn: backend.Storage, refetchInterval: ({ state }) => (state.data?.checkouts.some(({ saving }) => saving) ? 400 : 5000) });

/** Shows first points that are under way, and undos that were cut short. */
export function Troubles() {
  const checkouts = useStorage().data?.checkouts ?? [];
  const settle = useChange(({ folder, back }: { folder: string; back: boolean }) => backend.Settle(folder, back));
  return (
    <>
      {checkouts.map(({ folder, saving, saved, total }) => saving && (
        <label key={folder} className="notice saving">
          <span className="grow">Saving the first restore point of {folderName(folder)}</span>
          {total > 0 && <span className="muted small">{`${size(Math.min(saved, total))} of ${size(total)}`}</span>}
          <progress max={total || 1} value={total > 0 ? saved : undefined} />
        </label>
      ))}
      {checkouts.map(({ folder, interrupted }) => interrupted && (
        <section key={folder} className="notice interrupted" aria-label={`Unfinished undo in ${folderName(folder)}`}>
          <p className="grow">
            <strong>An undo in {folderName(folder)} was cut short.</strong> Some of these changes may have been made.
          </p>
          {[true, false].map((back) => (
            <button key={String(back)} className={back ? "button" : "button solid"} disabled={settle.isPending} onClick={() => settle.mutate({ folder, back })}>
              {back ? "Take it back" : "Finish it"}
            </button>
          ))}
          <Files listing={interrupted} />
        </section>
      ))}
      <Problem error={settle.error} />
      <Skipped skipped={settle.data ?? []} />
    </>
  );
}

export function Storage() {
  const { data: storage, error } = useStorage();
  const [folder, setFolder] = useProjectFolder();
  const turn = useChange((to: { folder: string; on: boolean }) => backend.Switch(to.folder, to.on));
  if (!storage) return <Problem error={error} />;
  return (
    <Section
      title="Restore points"
      lead={`Yours take ${size(storage.bytes)}. They are kept for ${count(storage.days, "day")}, within ${storage.percent}% of the disk (${size(storage.limit)}) for all accounts. They leave out private files, build output and caches, and files over ${size(storage.largestFile)}.`}
    >
      {storage.checkouts.length > 0 && (
        <ul className="rows">
          {storage.checkouts.map((checkout) => (
            <Checkout key={checkout.folder} checkout={checkout} onSwitch={(on) => turn.mutate({ folder: checkout.folder, on })} />
          ))}
        </ul>
      )}
      <form
        className="inline-form"
        onSubmit={(event) => {
          event.preventDefault();
          turn.mutate({ folder, on: false });
        }}
      >
        <TextField label="Keep none for the project in" className="mono" placeholder="~/code/app" value={folder} onChange={setFolder} />
        <button className="button">Switch off</button>
      </form>
      <Problem error={turn.error ?? error} />
    </Section>
  );
}

function Checkout({ checkout: { folder, bytes, on, obstacle, damaged }, onSwitch }: { checkout: rewind.Checkout; onSwitch: (on: boolean) => void }) {
  const [erasing, setErasing] = useState(false);
  const erase = useChange(backend.Erase);
  const name = folderName(folder);
  return (
    <li>
      <div className="grow">
        <strong>{name}</strong>
        <Facts>
          {visiblePath(folder)}
          {size(bytes)}
        </Facts>
        {!on && <p className="caution small">Undo is off, so what counts on it asks first.</p>}
        {obstacle && (
          <p className="caution small">
            No restore point can be taken: {obstacle}.{damaged && " Erase them to start afresh."}
          </p>
        )}
      </div>
      {(bytes > 0 || damaged) && (
        <button className="button quiet" aria-label={`Erase the restore points of ${name}`} onClick={() => setErasing(true)}>
          Erase
        </button>
      )}
      <label className="check actions">
        <input type="checkbox" aria-label={`Keep restore points of ${name}`} checked={on} onChange={() => onSwitch(!on)} />
        Keep
      </label>
      {erasing && (
        <Dialog
          title={`Erase the restore points of ${name}?`}
          description="Nothing that has happened there so far can be undone afterwards. The project's own files stay as they are."
          confirm="Erase"
          danger
          change={erase}
          onConfirm={() => erase.mutate(folder, { onSuccess: () => setErasing(false) })}
          onClose={() => setErasing(false)}
        />
      )}
    </li>
  );
}
