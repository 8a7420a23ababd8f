import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { Preview, Undo } from "../../wailsjs/go/desktop/Sessions";
import type { rewind } from "../../wailsjs/go/models";
import { useChange } from "../backend";
import { count, visiblePath } from "../format";
import { Dialog } from "../ui/Dialog";
import { Problem } from "../ui/Page";
import { keysOf } from "./chosen";
import { amount, Files, isEmpty, Skipped } from "./Files";

export type Target = Omit<rewind.Order, "digest">;

type Props = { target: Target; onNarrow: (target: Target) => void; onDone: (result: rewind.Result) => void; onClose: () => void };

export function UndoDialog({ target, onNarrow, onDone, onClose }: Props) {
  // It is not live: what is confirmed must be what was read, and the backend refuses a preview that is out of date.
  const found = useQuery({ queryKey: ["preview", target], queryFn: () => Preview({ ...target, digest: "" }), gcTime: 0 });
  const preview = found.isFetching || found.isError ? undefined : found.data;
  const undo = useChange(Undo);
  const [spared, setSpared] = useState<Record<string, boolean>>({});
  const chosen = preview?.files.map(({ key }) => key).filter((key) => spared[key] !== true) ?? [];
  const narrowed = !!preview && chosen.length < preview.files.length;

  function confirm() {
    if (!preview) return;
    if (narrowed) return onNarrow({ ...target, keys: keysOf(chosen, Object.keys(spared).filter((key) => spared[key])) });
    undo.mutate(preview.order, {
      onSuccess: (result) => {
        onDone(result);
        onClose();
      },
      onError: () => void found.refetch(),
    });
  }

  let label: string | undefined;
  if (narrowed && chosen.length > 0) label = `Preview ${count(chosen.length, "chosen file")}`;
  else if (preview && !narrowed && !isEmpty(preview)) label = `Undo ${amount(preview)}`;

  const tick = ({ key, path }: rewind.File) => (
    <input type="checkbox" aria-label={`Include ${path}`} checked={spared[key] !== true} onChange={(event) => setSpared({ ...spared, [key]: !event.target.checked })} />
  );
  return (
    <Dialog
      wide
      title={`Put ${target.keys.length > 0 ? "the chosen files" : "the project"} back to before row ${target.seq}?`}
      description={`Later changes to these files in ${visiblePath(target.folder)} go too. A restore point is taken first, so this can be undone.`}
      confirm={label}
      change={{ isPending: undo.isPending, error: undefined }}
      onConfirm={confirm}
      onClose={onClose}
    >
      <Problem error={found.error ?? undo.error} />
      {found.isFetching && <output className="muted">Comparing the project with its restore point…</output>}
      {preview && (
        <>
          <pre className="code">{preview.before}</pre>
          {preview.note && <p className="caution small">{preview.note}</p>}
          {isEmpty(preview) && <p>Nothing would change.</p>}
          <Files listing={preview} point={{ seq: target.seq, folder: target.folder, undoing: true }} before={preview.files.length > 1 ? tick : undefined} />
          <Skipped skipped={preview.skipped} />
        </>
      )}
    </Dialog>
  );
}
