import "./connectors.css";

import { ChevronRight, Plug } from "lucide-react";
import { use, useState } from "react";

import { List } from "../../wailsjs/go/desktop/Connectors";
import { useLive } from "../backend";
import { count } from "../format";
import { Navigate } from "../frame/navigate";
import { RequestButton } from "../organization/Requests";
import { useOrganization } from "../organization/useOrganization";
import { Empty, Page, Problem } from "../ui/Page";
import { AddConnector } from "./AddConnector";
import { Connector } from "./Connector";
import { State } from "./Health";
import { HttpSide } from "./HttpSide";

export function Connectors({ at }: { at: string }) {
  const list = useLive("connectors", List);
  const [adding, setAdding] = useState(false);
  const navigate = use(Navigate);
  const organization = useOrganization();
  if (!list.data) return <Problem error={list.error} />;

  const connectors = list.data.filter((c) => !c.adding);
  const opened = connectors.find((c) => c.name === at);
  if (opened) return <Connector summary={opened} />;

  const add = (
    <div className="actions">
      {organization && !organization.personal && !organization.administrator && <RequestButton />}
      {organization?.ownConnectors && (
        <button className="button" onClick={() => setAdding(true)}>
          Add a connector
        </button>
      )}
    </div>
  );
  return (
    <Page title="Connectors" lead="MCP servers that your agents reach through Byleave." actions={connectors.length > 0 && add}>
      <Problem error={at && `there is no connector named ${at} in this organization`} />
      {connectors.length === 0 ? (
        <Empty icon={Plug} title="No connectors yet">
          <p className="muted">Add Jira, GitHub, a folder or any MCP server. Its reads run at once, and its writes wait for you.</p>
          {add}
        </Empty>
      ) : (
        <>
          <div className="rows">
            {connectors.map((c) => (
              <button key={c.name} className="connector" onClick={() => navigate(`connectors/${c.name}`)}>
                <span className="grow">
                  <strong>{c.name}</strong> <span className="muted small">{c.provided ? "from your organization" : count(c.tools, "tool")}</span>
                  <code className="muted one-line">{c.reach}</code>
                </span>
                <State state={c.state} />
                <ChevronRight size={15} className="muted" aria-hidden />
              </button>
            ))}
          </div>
          <HttpSide />
        </>
      )}
      {adding && <AddConnector onClose={() => setAdding(false)} />}
    </Page>
  );
}
