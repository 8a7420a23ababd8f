import { useState } from "react";

import { useChange } from "../backend";
import { Picker } from "../ui/fields";
import { Facts, Problem } from "../ui/Page";
import { RemovableRow, type Removing, useRemovable } from "../ui/Removable";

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

type Props<Listed> = Removing<Listed> & { rules: Listed[]; canAllow?: boolean; add: (rule: Rule) => Promise<void> };

/** Lists pattern rules, with a form to add one. */
export function RuleList<Listed extends Rule & { addedBy?: string }>({ rules, canAllow, ...backend }: Props<Listed>) {
  const [effect, setEffect] = useState("ask");
  const [target, setTarget] = useState("command");
  const [pattern, setPattern] = useState("");
  const add = useChange(backend.add);
  const { rows, error } = useRemovable(rules, backend);
  return (
    <>
      {rows.length > 0 && (
        <ul className="rows">
          {rows.map(({ key, item: rule, ...row }) => (
            <RemovableRow key={key} row={row} what={`the rule for ${rule.pattern}`}>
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
            </RemovableRow>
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
      <Problem error={add.error ?? error} />
    </>
  );
}
