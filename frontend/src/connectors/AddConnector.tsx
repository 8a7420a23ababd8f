import { use, useState } from "react";

import { Add, Paste } from "../../wailsjs/go/desktop/Connectors";
import { useChange } from "../backend";
import { Navigate } from "../frame/navigate";
import { Dialog } from "../ui/Dialog";
import { Checkbox, Segments, TextArea, TextField } from "../ui/fields";
import { Starting } from "./Health";
import { presets } from "./presets";

const sources = [...presets.map(({ name, label }) => ({ value: name, label })), { value: "other", label: "Command or URL" }, { value: "paste", label: "Paste JSON" }];

const blank = { name: "", reach: "", secrets: "", token: "", clientId: "", clientSecret: "", folder: "", pasted: "" };

export function AddConnector({ onClose }: { onClose: () => void }) {
  const [source, setSource] = useState("other");
  const [form, setForm] = useState(blank);
  const [everywhere, setEverywhere] = useState(false);
  const navigate = use(Navigate);
  const preset = presets.find((p) => p.name === source);
  const remote = /^\s*https?:/i.test(form.reach);
  const bind = (field: keyof typeof blank) => ({ value: form[field], onChange: (value: string) => setForm({ ...form, [field]: value }) });

  const add = useChange(async () => {
    if (source === "paste") await Paste(form.pasted, everywhere);
    else navigate(`connectors/${await Add({ ...form, everywhere })}`);
  });

  function choose(value: string) {
    const { name = "", reach = "" } = presets.find((p) => p.name === value) ?? {};
    setSource(value);
    setForm({ ...blank, name, reach });
    add.reset();
  }

  const client = (
    <div className="inline-form">
      <TextField label="OAuth client id" {...bind("clientId")} required={!!preset} />
      <TextField label="OAuth client secret" type="password" {...bind("clientSecret")} />
    </div>
  );
  return (
    <Dialog
      wide
      title="Add a connector"
      description="Its reads will run at once, and its changes will wait for you. Secrets go to your system's keyring."
      confirm="Add"
      change={add}
      onConfirm={() => add.mutate(undefined, { onSuccess: onClose })}
      onClose={onClose}
    >
      <Segments label="Kind of connector" value={source} options={sources} onChange={choose} />
      {source === "paste" ? (
        <TextArea label="mcpServers JSON" rows={8} placeholder={'{ "mcpServers": { "memory": { "command": "npx", "args": ["…"] } } }'} {...bind("pasted")} />
      ) : (
        <>
          {preset && <p className="muted">{preset.help}</p>}
          <TextField label="Name" placeholder="tracker" required {...bind("name")} />
          <TextField label="Command or URL" className="mono" placeholder="npx -y some-server, or https://example.com/mcp" required {...bind("reach")} />
          {preset?.needs === "folder" && <TextField label="Folder" className="mono" placeholder="~/Documents" required {...bind("folder")} />}
          {preset?.needs === "token" && <TextField label="Access token" type="password" required {...bind("token")} />}
          {preset?.needs === "client" && client}
          {!preset && (
            <TextArea label={remote ? "Headers, one on each line (optional)" : "Variables, one on each line (optional)"} rows={2} placeholder={remote ? "Authorization: Bearer …" : "API_KEY=…"} {...bind("secrets")} />
          )}
          {!preset && remote && client}
        </>
      )}
      <Checkbox label="Use it in all my organizations" checked={everywhere} onChange={setEverywhere} />
      {add.isPending && <Starting />}
    </Dialog>
  );
}
