import { useState } from "react";

import * as backend from "../../wailsjs/go/desktop/Settings";
import { useLive } from "../backend";
import { folderName, visiblePath } from "../format";
import { useRevocable } from "../remembered/useRevocable";
import { Picker, TextField } from "../ui/fields";
import { Problem, Section } from "../ui/Page";
import { RemovableRow } from "../ui/Removable";
import { modeLabel, modes, useModeObstacle, useSetMode } from "./Modes";
import { useProjectFolder } from "./useProjectFolder";

export function ProjectModes() {
  const own = useLive("project modes", backend.ProjectModes);
  const { rows, error } = useRevocable(own.data ?? []);
  const [folder, setFolder] = useProjectFolder();
  const obstacleTo = useModeObstacle();
  const options = modes.filter(({ value }) => !obstacleTo(value));
  const [picked, setPicked] = useState<string>();
  const mode = picked ?? (obstacleTo("contained") ? "plan" : "contained");
  const [setMode, feedback] = useSetMode("this project", (chosen) => backend.SetProjectMode(folder, chosen));

  return (
    <Section title="A project's own mode" lead="New sessions there start in it. It loosens nothing outside the project, and signing out erases it.">
      {rows.length > 0 && (
        <ul className="rows">
          {rows.map(({ key, item: { label, project }, ...row }) => (
            <RemovableRow key={key} row={row} what={`the mode of ${folderName(project)}`}>
              <div className="grow">
                <strong title={visiblePath(project)}>{folderName(project)}</strong>
                <p className="muted small">{modeLabel(label)}</p>
              </div>
            </RemovableRow>
          ))}
        </ul>
      )}
      <form
        className="inline-form"
        onSubmit={(event) => {
          event.preventDefault();
          setMode(mode);
        }}
      >
        <TextField label="Folder of the project" className="mono" placeholder="~/code/app" value={folder} onChange={setFolder} />
        <Picker label="The project's mode" value={mode} options={options} onChange={setPicked} />
        <button className="button">Set mode</button>
      </form>
      {feedback}
      <Problem error={own.error ?? error} />
    </Section>
  );
}
