import { Lightbulb } from "lucide-react";
import { useState } from "react";

import * as backend from "../../wailsjs/go/desktop/Settings";
import { useChange, useLive } from "../backend";
import { count, folderName, visiblePath } from "../format";
import { useRevocable } from "../remembered/useRevocable";
import { TextField } from "../ui/fields";
import { Problem, Section } from "../ui/Page";
import { RemovableRow } from "../ui/Removable";
import { useProjectFolder } from "./useProjectFolder";

export function Patterns() {
  const patterns = useLive("patterns", backend.Patterns);
  const suggestions = useLive("suggestions", backend.Suggestions).data ?? [];
  const [folder, setFolder] = useProjectFolder();
  const [pattern, setPattern] = useState("");
  const add = useChange((p: { project: string; pattern: string }) => backend.AddPattern(p.project, p.pattern));
  const { rows, error } = useRevocable(patterns.data ?? []);

  return (
    <Section title="Allow patterns" lead="Ordinary commands that match run without a card, in one project. A * stands for any words.">
      {(rows.length > 0 || suggestions.length > 0) && (
        <ul className="rows">
          {rows.map(({ key, item: { label, project }, ...row }) => (
            <RemovableRow key={key} row={row} what={`the pattern ${label}`}>
              <div className="grow">
                <code>{label}</code>
                <p className="muted small" title={visiblePath(project)}>
                  In {folderName(project)}
                </p>
              </div>
            </RemovableRow>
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
      <Problem error={patterns.error ?? add.error ?? error} />
    </Section>
  );
}
