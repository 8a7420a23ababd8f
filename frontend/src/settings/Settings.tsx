import "./settings.css";

import { Page } from "../ui/Page";
import { DefaultMode } from "./Modes";
import { Patterns } from "./Patterns";
import { ProjectModes } from "./ProjectModes";
import { Rules } from "./Rules";
import { TryCommand } from "./TryCommand";

const scrollTo = (element: HTMLElement | null) => void element?.scrollIntoView();

export function Settings({ at }: { at: string }) {
  return (
    <Page title="Approvals & permissions" lead="Whatever you set here, destructive actions ask every time.">
      <DefaultMode />
      <ProjectModes />
      <div ref={at === "rules" ? scrollTo : undefined}>
        <Rules />
      </div>
      <div ref={at === "patterns" ? scrollTo : undefined}>
        <Patterns />
      </div>
      <TryCommand />
    </Page>
  );
}
