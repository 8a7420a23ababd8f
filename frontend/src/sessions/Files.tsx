import { useQuery } from "@tanstack/react-query";
import { ChevronDown, ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";

import * as backend from "../../wailsjs/go/desktop/Sessions";
import type { rewind } from "../../wailsjs/go/models";
import { count } from "../format";
import { Diff } from "../ui/Diff";
import { Problem } from "../ui/Page";

type Listing = Pick<rewind.Listing, "files" | "more" | "git">;

/** Whose diffs are shown: those of a row's action or, when undoing, those of going back to before it. */
type Point = { seq: number; folder: string; undoing: boolean };

type Controls = { point?: Point; before?: (file: rewind.File) => ReactNode; onUndo?: (key: string) => void };

const did: Record<string, string> = { added: "Added", removed: "Removed", changed: "Changed" };
const wouldDo: Record<string, string> = { added: "Restore", removed: "Remove", changed: "Revert" };

export const isEmpty = ({ files, more, git }: Listing) => files.length + more + git === 0;

export function amount({ files, more, git }: Listing): string {
  const all = files.length + more;
  return [(all > 0 || git === 0) && count(all, "file"), git > 0 && "git's own data"].filter(Boolean).join(" and ");
}

const needsCare = (file: rewind.File) => Number(!!(file.guarded || file.others));

/** Lists changes, starting with those that need care. Without a point, it lists what an undo would do, and has no diffs. */
export function Files({ listing, point, ...controls }: Controls & { listing: Listing }) {
  const undoing = point?.undoing ?? true;
  const [shown, setShown] = useState(point?.undoing ? 500 : 8);
  if (isEmpty(listing)) return null;
  const files = listing.files.toSorted((a, b) => needsCare(b) - needsCare(a));
  return (
    <ul className="file changes">
      {files.slice(0, shown).map((file) => (
        <File key={file.key} file={file} verb={(undoing ? wouldDo : did)[file.change]!} point={point} {...controls} />
      ))}
      {files.length > shown && (
        <li className="aside">
          <button type="button" className="link" onClick={() => setShown(shown + 2000)}>
            Show more: {count(files.length - shown, "file")} to go
          </button>
        </li>
      )}
      {listing.more > 0 && <li className="aside">{count(listing.more, "more file")}, which the preview of an undo lists</li>}
      {listing.git > 0 && <li className="aside">{count(listing.git, "file")} of git's objects, logs and index</li>}
    </ul>
  );
}

function File({ file, verb, point, before, onUndo }: Controls & { file: rewind.File; verb: string }) {
  const [open, setOpen] = useState(false);
  const Chevron = open ? ChevronDown : ChevronRight;
  const notes = [file.guarded && `Guarded: it ${file.guarded}.`, file.others && `${file.others}.`, file.leftOut && `Not kept: it ${file.leftOut}.`];
  return (
    <li>
      <div className="change">
        {before?.(file)}
        <button type="button" className="grow" disabled={!point} aria-expanded={open} onClick={() => setOpen(!open)}>
          {point && <Chevron size={14} aria-hidden />}
          <span className="verb muted small">{verb}</span> <code>{file.path}</code>
        </button>
        {onUndo && !file.leftOut && (
          <button className="button quiet" aria-label={`Undo only ${file.path}`} onClick={() => onUndo(file.key)}>
            Undo
          </button>
        )}
      </div>
      {notes.some(Boolean) && <p className="aside caution">{notes.filter(Boolean).join(" ")}</p>}
      {open && point && <FileDiff {...point} name={file.key} />}
    </li>
  );
}

function FileDiff({ seq, folder, name, undoing }: Point & { name: string }) {
  const { data, error } = useQuery({ queryKey: ["diff", seq, folder, name, undoing], queryFn: () => backend.Diff(seq, folder, name, undoing), gcTime: 0 });
  return (
    <>
      <Problem error={error} />
      {data?.note && <p className="aside">{data.note}</p>}
      {data?.text && <Diff text={data.text} />}
    </>
  );
}

/** Says what differs from a restore point and stays. */
export function Skipped({ skipped }: { skipped: rewind.Skipped[] }) {
  if (skipped.length === 0) return null;
  return (
    <details className="skipped small" open={skipped.length <= 5}>
      <summary>Left as they are: {skipped.length.toLocaleString("en")}</summary>
      <ul>
        {skipped.map(({ path, reason }) => (
          <li key={path}>
            <code>{path}</code> <span className="muted">{reason}</span>
          </li>
        ))}
      </ul>
    </details>
  );
}
