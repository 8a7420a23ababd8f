import "./settings.css";

import { Page } from "../ui/Page";
import { DefaultMode, Sessions } from "./Modes";
import { Patterns } from "./Patterns";
import { Rules } from "./Rules";
import { TryCommand } from "./TryCommand";

export function Settings({ at }: { at: string }) {
  return (
    <Page title="Approvals & permissions" lead="Whatever you set here, destructive actions ask every time.">
      <DefaultMode />
      <Sessions />
      <div ref={(element) => void (at === "rules" && element?.scrollIntoView())}>
        <Rules />
      </div>
      <Patterns />
      <TryCommand />
    </Page>
  );
}
