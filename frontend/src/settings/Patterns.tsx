import { Lightbulb } from "lucide-react";
import { useState } from "react";

import { Revoke } from "../../wailsjs/go/desktop/Remembered";
import * as backend from "../../wailsjs/go/desktop/Settings";
import { useChange, useLive } from "../backend";
import { count, folderName, visiblePath } from "../format";
import { TextField } from "../ui/fields";
import { Problem, Section } from "../ui/Page";
import { useProjectFolder } from "./useProjectFolder";

export function Patterns() {
  const patterns = useLive("patterns", backend.Patterns);
  const suggestions = useLive("suggestions", backend.Suggestions).data ?? [];
  const [folder, setFolder] = useProjectFolder();
  const [pattern, setPattern] = useState("");
  const add = useChange((p: { project: string; pattern: string }) => backend.AddPattern(p.project, p.pattern));
  const remove = useChange(Revoke);

  return (
    <Section title="Allow patterns" lead="Ordinary commands that match run without a card, in one project. A * stands for any words.">
      {(!!patterns.data?.length || suggestions.length > 0) && (
        <ul className="rows">
          {patterns.data?.map(({ id, label, project }) => (
            <li key={id}>
              <div className="grow">
                <code>{label}</code>
                <p className="muted small" title={visiblePath(project)}>
                  In {folderName(project)}
                </p>
              </div>
              <button className="button" aria-label={`Remove the pattern ${label}`} onClick={() => remove.mutate(id)}>
                Remove
              </button>
            </li>
          ))}
          {suggestions.map((s) => (
            <li key={s.project + s.pattern}>
              <Lightbulb size={16} className="muted" aria-hidden />
              <div className="grow">
                <code>{s.pattern}</code>
                <p className="muted small" title={visiblePath(s.project)}>
                  Suggested: you allowed this {count(s.allowed, "time")} in {folderName(s.project)}
                </p>
              </div>
              <button className="button" aria-label={`Add the pattern ${s.pattern}`} onClick={() => add.mutate(s)}>
                Add
              </button>
            </li>
          ))}
        </ul>
      )}
      <form
        className="inline-form"
        onSubmit={(event) => {
          event.preventDefault();
          add.mutate({ project: folder, pattern }, { onSuccess: () => setPattern("") });
        }}
      >
        <TextField label="Pattern" className="mono" placeholder="pytest *" value={pattern} onChange={setPattern} />
        <TextField label="Project folder" className="mono" placeholder="~/code/app" value={folder} onChange={setFolder} />
        <button className="button">Add pattern</button>
      </form>
      <Problem error={patterns.error ?? add.error ?? remove.error} />
    </Section>
  );
}
