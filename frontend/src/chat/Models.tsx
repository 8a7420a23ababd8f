import { ChevronDown, MessagesSquare } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { use, useState } from "react";

import * as backend from "../../wailsjs/go/desktop/Models";
import type { store } from "../../wailsjs/go/models";
import { useChange, useLive } from "../backend";
import { Navigate } from "../frame/navigate";
import { Dialog } from "../ui/Dialog";
import { Menu, MenuChoices, Segments, TextField } from "../ui/fields";
import { Empty, Facts, Page } from "../ui/Page";

const services = [
  { value: "anthropic", label: "Anthropic", address: "https://api.anthropic.com" },
  { value: "openai", label: "OpenAI", address: "https://api.openai.com/v1" },
  { value: "openrouter", label: "OpenRouter", address: "https://openrouter.ai/api/v1" },
  { value: "ollama", label: "Ollama", address: "http://localhost:11434/v1" },
  { value: "llama.cpp", label: "llama.cpp", address: "http://localhost:8080/v1" },
  { value: "other", label: "Other", address: "" },
];

export const useModels = () => useLive("models", backend.List).data;

function AddModel({ solid }: { solid?: boolean }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button className={solid ? "button solid" : "button"} onClick={() => setOpen(true)}>
        Add a model
      </button>
      {open && <AddModelDialog onClose={() => setOpen(false)} />}
    </>
  );
}

const mostOffered = 40;

function AddModelDialog({ onClose }: { onClose: () => void }) {
  const [form, setForm] = useState({ service: "anthropic", address: services[0]!.address, key: "" });
  const [name, setName] = useState("");
  const endpoint = { provider: form.service === "anthropic" ? "anthropic" : "openai", address: form.address, key: form.key };
  const offered = useChange(() => backend.Offered(endpoint));
  const add = useChange(() => backend.Add(endpoint, offered.data?.find((model) => model.name === name) ?? ({ name } as store.Model)));
  const matching = offered.data?.filter((model) => model.name.toLowerCase().includes(name.toLowerCase())) ?? [];
  // An endpoint that cannot list its models may still serve one by name.
  const naming = offered.isSuccess || offered.isError;
  const saving = naming && name !== "";

  function edit(changes: Partial<typeof form>) {
    setForm({ ...form, ...changes });
    offered.reset();
    add.reset();
  }

  return (
    <Dialog
      wide
      title="Add a model"
      description="Chats, and whatever their tools read, are sent to this address. The key is kept in your keyring."
      confirm={saving ? "Test and save" : "List models"}
      change={saving ? add : offered}
      onConfirm={() => (saving ? add.mutate(undefined, { onSuccess: onClose }) : offered.mutate())}
      onClose={onClose}
    >
      <Segments label="Provider" value={form.service} options={services} onChange={(service) => edit({ service, key: "", address: services.find(({ value }) => value === service)!.address })} />
      <TextField label="Address" placeholder="Any OpenAI-compatible endpoint, such as https://host/v1" value={form.address} onChange={(address) => edit({ address })} />
      <TextField label="API key" type="password" placeholder="None for a local model" value={form.key} onChange={(key) => edit({ key })} />
      {naming && <TextField label="Model" placeholder={matching.length > 0 ? "Pick one below, or type to search" : "Type its name"} value={name} onChange={setName} />}
      {matching.length > 0 && <Segments label="Models on offer" value={name} options={matching.slice(0, mostOffered).map((model) => ({ value: model.name, label: model.name }))} onChange={setName} />}
    </Dialog>
  );
}

export function NoModel({ title }: { title: string }) {
  return (
    <Page title={title}>
      <Empty icon={MessagesSquare} title="No model is set up">
        <p className="muted">Chats and routines use a model of your own: Anthropic, OpenAI, OpenRouter, or one on this computer. The rest of Byleave works without one.</p>
        <AddModel solid />
      </Empty>
    </Page>
  );
}

export function Models({ models }: { models: store.Model[] }) {
  const remove = useChange(backend.Remove);
  const [removing, setRemoving] = useState<store.Model>();
  const close = () => setRemoving(undefined);
  return (
    <Page title="Models" lead="To replace a key, add the same model again." actions={<AddModel />}>
      <ul className="rows">
        {models.map((model) => (
          <li key={model.id}>
            <div className="grow">
              <strong>{model.name}</strong>
              <Facts>
                {model.address}
                {model.hasKey ? "Key in the keyring" : "No key"}
              </Facts>
            </div>
            <button className="button" aria-label={`Remove ${model.name}`} onClick={() => setRemoving(model)}>
              Remove
            </button>
          </li>
        ))}
      </ul>
      {removing && (
        <Dialog
          danger
          title={`Remove ${removing.name}?`}
          description="Its key is erased. Chats stay, and routines that use it fail until you give them another model."
          confirm="Remove"
          change={remove}
          onConfirm={() => remove.mutate(removing.id, { onSuccess: close })}
          onClose={close}
        />
      )}
    </Page>
  );
}

export function ModelPicker({ value, onChange }: { value: string; onChange: (id: string) => void }) {
  const options = useModels()?.map(({ id, name }) => ({ value: id, label: name })) ?? [];
  const navigate = use(Navigate);
  const label = options.find((option) => option.value === value)?.label ?? "Pick a model";
  return (
    <Menu
      align="start"
      trigger={
        <button type="button" className="button quiet model-picker" aria-label={`Model: ${label}`}>
          <span className="one-line">{label}</span>
          <ChevronDown size={14} aria-hidden />
        </button>
      }
    >
      <MenuChoices value={value} options={options} onChange={onChange} />
      <DropdownMenu.Separator className="menu-separator" />
      <DropdownMenu.Item className="menu-item" onSelect={() => navigate("chat/models")}>
        Manage models
      </DropdownMenu.Item>
    </Menu>
  );
}
