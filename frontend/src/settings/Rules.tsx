import { Lock } from "lucide-react";

import * as backend from "../../wailsjs/go/desktop/Settings";
import { useLive } from "../backend";
import { count } from "../format";
import { useOrganization } from "../organization/useOrganization";
import { Problem, Section } from "../ui/Page";
import { RuleList } from "./RuleList";

export function Rules() {
  const rules = useLive("rules", backend.Rules);
  const managed = useOrganization()?.managedRules;
  return (
    <Section title="Ask and Deny rules" lead="They outrank every mode and remembered choice, and outlast sign-out.">
      {!!managed && (
        <p className="check muted">
          <Lock size={14} aria-hidden /> Besides yours, {count(managed, "rule")} managed by your organization.
        </p>
      )}
      <RuleList
        rules={rules.data ?? []}
        keyOf={(rule) => rule.id ?? ""}
        add={(rule) => backend.AddRule(rule.effect, rule.target, rule.pattern)}
        remove={(rule) => backend.RemoveRule(rule.id ?? "")}
        restore={(rule) => backend.RestoreRule(rule.id ?? "")}
      />
      <Problem error={rules.error} />
    </Section>
  );
}
