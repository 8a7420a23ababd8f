import { History } from "lucide-react";
import { useState } from "react";

import { Find } from "../../wailsjs/go/desktop/Remembered";
import { useLive } from "../backend";
import { ago, folderName, visiblePath } from "../format";
import { modeLabel } from "../settings/Modes";
import { SearchField } from "../ui/fields";
import { Empty, Facts, Page, Problem } from "../ui/Page";
import { RemovableRow } from "../ui/Removable";
import { useNow } from "../ui/useNow";
import { useRevocable } from "./useRevocable";

const pageSize = 100;

const kinds: Record<string, string> = { command: "Command", tool: "Tool", read: "Reading", edit: "Editing", fetch: "Fetching", pattern: "Allow pattern", mode: "Mode of new sessions" };

export function Remembered() {
  return (
    <Page title="Remembered choices" lead="These run without a card, for you, in this organization, on this device. Signing out erases them.">
      <Choices />
    </Page>
  );
}

/** The remembered choices, to search and revoke. */
export function Choices() {
  const [text, setText] = useState("");
  const [limit, setLimit] = useState(pageSize);
  const found = useLive("choices", Find, text, limit + 1);
  const now = useNow();
  const choices = found.data ?? [];
  const { rows, error, forget } = useRevocable(choices.slice(0, limit));
  const none = found.data && rows.length === 0;

  function search(words: string) {
    forget();
    setText(words);
  }

  return (
    <>
      {(!none || text || found.isPlaceholderData) && <SearchField label="Search remembered choices" value={text} onChange={search} />}
      <Problem error={found.error ?? error} />
      {none && (
        <Empty icon={History} title={text ? "No choice matches" : "Nothing is remembered yet"}>
          <p className="muted">{text ? "Try other words." : "Answer a card with Always allow, and it appears here."}</p>
        </Empty>
      )}
      {rows.length > 0 && (
        <ul className="rows">
          {rows.map(({ key, item: choice, ...row }) => (
            <RemovableRow key={key} row={row} verb="Revoke" what={choice.label}>
              <div className="grow">
                {choice.kind === "mode" ? <strong>{modeLabel(choice.label)}</strong> : <code>{choice.label}</code>}
                <Facts>
                  <span>{kinds[choice.kind]}</span>
                  <span title={visiblePath(choice.project)}>{choice.project ? `In ${folderName(choice.project)}` : "Everywhere"}</span>
                  {choice.kind !== "mode" && <span>{choice.usedAt ? `Last used ${ago(choice.usedAt, now)}` : "Not used yet"}</span>}
                </Facts>
              </div>
            </RemovableRow>
          ))}
        </ul>
      )}
      {choices.length > limit && (
        <button className="button" onClick={() => setLimit(limit + pageSize)}>
          Show more
        </button>
      )}
    </>
  );
}
