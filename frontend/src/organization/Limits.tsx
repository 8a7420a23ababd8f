import { useState } from "react";

import { SetOptions } from "../../wailsjs/go/desktop/Organization";
import type { org } from "../../wailsjs/go/models";
import { useChange } from "../backend";
import { modes } from "../settings/Modes";
import { Checkbox, TextField } from "../ui/fields";
import { Problem, Section } from "../ui/Page";

export function Limits({ options }: { options: org.Policy }) {
  const change = useChange((changed: Partial<org.Policy>) => SetOptions({ ...options, ...changed }));
  const [requestsTo, setRequestsTo] = useState(options.requestsTo);
  const [exportFolder, setExportFolder] = useState(options.exportFolder);
  const forbidden = options.forbiddenModes ?? [];
  const clean = requestsTo === options.requestsTo && exportFolder === options.exportFolder;
  return (
    <>
      <Section title="Permitted modes" lead="Plan and Ask for everything only tighten, so they are always permitted. Forbidding Auto-approve file edits forbids Contained too.">
        {modes.slice(2).map(({ value, label }) => (
          <Checkbox
            key={value}
            label={label}
            checked={!forbidden.includes(value)}
            onChange={(permitted) => change.mutate({ forbiddenModes: permitted ? forbidden.filter((mode) => mode !== value) : [...forbidden, value] })}
          />
        ))}
      </Section>
      <Section title="Members may">
        <Checkbox label="Have their answers remembered" checked={!options.noRemembering} onChange={(on) => change.mutate({ noRemembering: !on })} />
        <Checkbox label="Add connectors of their own" checked={!options.onlyProvided} onChange={(on) => change.mutate({ onlyProvided: !on })} />
      </Section>
      <Section title="Requests and records" lead="Members are shown where their activity is copied.">
        <form
          className="inline-form"
          onSubmit={(event) => {
            event.preventDefault();
            change.mutate({ requestsTo, exportFolder });
          }}
        >
          <TextField label="Send connector requests to" placeholder="A mail address or a webhook" value={requestsTo} onChange={setRequestsTo} />
          <TextField label="Copy each device's activity to" className="mono" placeholder="/mnt/audit" value={exportFolder} onChange={setExportFolder} />
          <button className="button" aria-disabled={clean}>
            {clean ? "Saved" : "Save"}
          </button>
        </form>
      </Section>
      <Problem error={change.error} />
    </>
  );
}
