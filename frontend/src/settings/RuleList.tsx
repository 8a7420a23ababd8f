import { useState } from "react";

import { useChange } from "../backend";
import { Picker } from "../ui/fields";
import { Facts, Problem } from "../ui/Page";

type Rule = { effect: string; target: string; pattern: string };

const effects = [
  { value: "ask", label: "Ask" },
  { value: "deny", label: "Deny" },
  { value: "allow", label: "Allow" },
];

const targets = [
  { value: "command", label: "Command", example: "git push" },
  { value: "path", label: "Path", example: "~/Documents/taxes or *.pem" },
  { value: "host", label: "Host", example: "*.example.com" },
  { value: "tool", label: "Tool", example: "jira/create_issue or jira/*" },
];

const targetOf = (value: string) => targets.find((t) => t.value === value);

type Props<Listed> = { rules: Listed[]; canAllow?: boolean; add: (rule: Rule) => Promise<void>; remove: (rule: Listed) => Promise<void> };

/** Lists pattern rules, with a form to add one. */
export function RuleList<Listed extends Rule & { addedBy?: string }>({ rules, canAllow, ...backend }: Props<Listed>) {
  const [effect, setEffect] = useState("ask");
  const [target, setTarget] = useState("command");
  const [pattern, setPattern] = useState("");
  const add = useChange(backend.add);
  const remove = useChange(backend.remove);
  return (
    <>
      {rules.length > 0 && (
        <ul className="rows">
          {[...rules.entries()].map(([position, rule]) => (
            <li key={position}>
              <span className="tag" data-tone={rule.effect}>
                {effects.find((e) => e.value === rule.effect)?.label}
              </span>
              <div className="grow">
                <code>{rule.pattern}</code>
                <Facts>
                  <span>{targetOf(rule.target)?.label}</span>
                  {rule.addedBy && <span>Added by: {rule.addedBy}</span>}
                </Facts>
              </div>
              <button className="button" aria-label={`Remove the rule for ${rule.pattern}`} onClick={() => remove.mutate(rule)}>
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
          add.mutate({ effect, target, pattern }, { onSuccess: () => setPattern("") });
        }}
      >
        <Picker label="Effect" value={effect} options={effects.filter((e) => canAllow || e.value !== "allow")} onChange={setEffect} />
        <Picker label="Applies to" value={target} options={targets} onChange={setTarget} />
        <input className="mono grow" aria-label="Rule pattern" placeholder={targetOf(target)?.example} spellCheck={false} value={pattern} onChange={(event) => setPattern(event.target.value)} />
        <button className="button">Add rule</button>
      </form>
      <Problem error={add.error ?? remove.error} />
    </>
  );
}
