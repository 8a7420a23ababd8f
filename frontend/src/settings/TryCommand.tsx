import { useState } from "react";

import { Try } from "../../wailsjs/go/desktop/Settings";
import { useLive } from "../backend";
import { TextField } from "../ui/fields";
import { Problem, Section } from "../ui/Page";
import { useProjectFolder } from "./useProjectFolder";

const verdicts: Record<string, string> = { run: "Runs", ask: "Asks", refuse: "Refused" };

export function TryCommand() {
  const [command, setCommand] = useState("");
  const [folder, setFolder] = useProjectFolder();
  return (
    <Section title="Try a command" lead="See what a new session would do with it, and why. Nothing runs.">
      <div className="inline-form">
        <TextField label="Command" className="mono" placeholder="git status && npm test" value={command} onChange={setCommand} />
        <TextField label="In folder" className="mono" placeholder="~" value={folder} onChange={setFolder} />
      </div>
      <output className="trial">{command.trim() && <Verdict command={command} folder={folder} />}</output>
    </Section>
  );
}

function Verdict({ command, folder }: { command: string; folder: string }) {
  const { data: check, error } = useLive("try", Try, command, folder);
  if (!check) return <Problem error={error} />;
  const rows = check.parts.length > 1 ? [{ ...check, text: "" }, ...check.parts] : [{ ...check, text: "" }];
  return (
    <ul className="rows">
      {[...rows.entries()].map(([position, row]) => (
        <li key={position}>
          <span className="tag" data-tone={row.verdict}>
            {verdicts[row.verdict]}
          </span>
          <div className="grow">
            {row.text ? <code>{row.text}</code> : <strong>{check.parts.length > 1 ? "The whole command" : "This command"}</strong>}
            <p className="muted small">{row.reason}</p>
          </div>
          <span className="muted small">{row.class}</span>
        </li>
      ))}
    </ul>
  );
}
