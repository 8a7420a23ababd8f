import { useState } from "react";

import * as backend from "../../wailsjs/go/desktop/Settings";
import { useChange, useLive } from "../backend";
import { Picker } from "../ui/fields";
import { Facts, Problem, Section } from "../ui/Page";

const effects = [
  { value: "ask", label: "Ask" },
  { value: "deny", label: "Deny" },
] as const;

const targets = [
  { value: "command", label: "Command", example: "git push" },
  { value: "path", label: "Path", example: "~/Documents/taxes or *.pem" },
  { value: "host", label: "Host", example: "*.example.com" },
  { value: "tool", label: "Tool", example: "jira/create_issue or jira/*" },
] as const;

export function Rules() {
  const rules = useLive("rules", backend.Rules);
  const [effect, setEffect] = useState("ask");
  const [target, setTarget] = useState("command");
  const [pattern, setPattern] = useState("");
  const add = useChange(() => backend.AddRule(effect, target, pattern));
  const remove = useChange(backend.RemoveRule);
  const targetOf = (value: string) => targets.find((t) => t.value === value);

  return (
    <Section title="Ask and Deny rules" lead="They outrank every mode and remembered choice, and outlast sign-out.">
      {!!rules.data?.length && (
        <ul className="rows">
          {rules.data.map((rule) => (
            <li key={rule.id}>
              <span className="tag" data-tone={rule.effect}>
                {rule.effect === "deny" ? "Deny" : "Ask"}
              </span>
              <div className="grow">
                <code>{rule.pattern}</code>
                <Facts>
                  <span>{targetOf(rule.target)?.label}</span>
                  {rule.addedBy && <span>Added by: {rule.addedBy}</span>}
                </Facts>
              </div>
              <button className="button" aria-label={`Remove the rule for ${rule.pattern}`} onClick={() => remove.mutate(rule.id)}>
                Remove
              </button>
            </li>
          ))}
        </ul>
      )}
      <form
        className="inline-form"
        onSubmit={(event) => {
          event.preventDefault();
          add.mutate(undefined, { onSuccess: () => setPattern("") });
        }}
      >
        <Picker label="Effect" value={effect} options={effects} onChange={setEffect} />
        <Picker label="Applies to" value={target} options={targets} onChange={setTarget} />
        <input className="mono grow" aria-label="Rule pattern" placeholder={targetOf(target)?.example} spellCheck={false} value={pattern} onChange={(event) => setPattern(event.target.value)} />
        <button className="button">Add rule</button>
      </form>
      <Problem error={rules.error ?? add.error ?? remove.error} />
    </Section>
  );
}
