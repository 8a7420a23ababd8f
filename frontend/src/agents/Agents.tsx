import { LastHeard } from "../../wailsjs/go/desktop/Agents";
import { useLive } from "../backend";
import { ago } from "../format";
import { Page } from "../ui/Page";
import { useNow } from "../ui/useNow";

export function Agents() {
  const heard = useLive("last heard", LastHeard).data ?? {};
  const now = useNow();
  return (
    <Page title="Agents">
      <ul className="rows">
        {Object.entries(heard).map(([agent, time]) => (
          <li key={agent}>
            <strong className="grow">{agent}</strong>
            <span className="muted">Last heard from {ago(time, now)}</span>
          </li>
        ))}
      </ul>
    </Page>
  );
}
