import "./activity.css";

import { Download, ScrollText } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { useState } from "react";

import { Export, Latest, Problem as Trouble, Summary } from "../../wailsjs/go/desktop/Activity";
import { useChange } from "../backend";
import { useOrganization } from "../organization/useOrganization";
import { Menu } from "../ui/fields";
import { Empty, Page, Problem } from "../ui/Page";
import { useNow } from "../ui/useNow";
import { Filters, noFilter, toFilter } from "./Filters";
import { Overview } from "./Overview";
import { Row } from "./Row";
import { Upkeep } from "./Upkeep";
import { useFollowLog, useLog } from "./useLog";

const pageSize = 100;

export function Activity() {
  useFollowLog();
  const [picked, setPicked] = useState(noFilter);
  const [limit, setLimit] = useState(pageSize);
  const found = useLog(["rows", picked, limit], () => Latest(toFilter(picked), limit + 1));
  const summary = useLog(["summary"], Summary);
  const trouble = useLog(["trouble"], () => Trouble().then(() => null));
  const save = useChange((asCSV: boolean) => Export(toFilter(picked), asCSV));
  const exportFolder = useOrganization()?.exportFolder;
  const now = useNow();
  const rows = found.data ?? [];
  const filtered = Object.values(picked).some(Boolean);

  const exportMenu = (
    <Menu
      trigger={
        <button className="button" aria-busy={save.isPending}>
          <Download size={14} aria-hidden />
          Export
        </button>
      }
    >
      {["JSON Lines", "CSV"].map((format) => (
        <DropdownMenu.Item key={format} className="menu-item" onSelect={() => save.mutate(format === "CSV")}>
          {filtered ? "Matching rows" : "Every row"} as {format}
        </DropdownMenu.Item>
      ))}
    </Menu>
  );

  return (
    <Page title="Activity" lead={exportFolder ? `Your organization keeps a copy of your activity in ${exportFolder}.` : "Every decision and every change."} actions={exportMenu}>
      <Problem error={save.error ?? found.error ?? summary.error ?? trouble.error} />
      {save.data && (
        <p className="notice">
          <output className="grow">
            Saved as <code>{save.data}</code>
          </output>
          <button className="button quiet" onClick={save.reset}>
            Dismiss
          </button>
        </p>
      )}
      <Upkeep />
      {summary.data && <Overview summary={summary.data} />}
      <Filters
        picked={picked}
        summary={summary.data}
        onChange={(next) => {
          setPicked(next);
          setLimit(pageSize);
        }}
      />
      {found.data?.length === 0 && (
        <Empty icon={ScrollText} title={filtered ? "No row matches" : "Nothing has happened yet"}>
          <p className="muted">{filtered ? "Try other words, or fewer filters." : "What your agents ask for appears here as it is decided."}</p>
        </Empty>
      )}
      {rows.length > 0 && (
        <ul className="rows log" aria-label="Log">
          {rows.slice(0, limit).map((entry) => (
            <Row key={entry.seq} entry={entry} now={now} />
          ))}
        </ul>
      )}
      {rows.length > limit && (
        <button className="button" onClick={() => setLimit(limit + pageSize)}>
          Show more
        </button>
      )}
    </Page>
  );
}
