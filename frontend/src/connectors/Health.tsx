import { useQuery } from "@tanstack/react-query";

import { List, SignIn } from "../../wailsjs/go/desktop/Connectors";
import { useChange } from "../backend";
import { Problem } from "../ui/Page";

const states: Record<string, { label: string; tone?: string }> = {
  idle: { label: "Starts when used" },
  starting: { label: "Starting…" },
  ready: { label: "Working" },
  failed: { label: "Failed", tone: "deny" },
  "sign-in": { label: "Needs sign-in", tone: "ask" },
};

export function State({ state }: { state: string }) {
  return (
    <span className="tag" data-tone={states[state]?.tone}>
      {states[state]?.label}
    </span>
  );
}

/** Shows what servers print while they start, which is the only progress that npx and uvx give. */
export function Starting() {
  const starting = useQuery({ queryKey: ["starting"], queryFn: List, refetchInterval: 500, gcTime: 0 }).data?.filter((c) => c.state === "starting");
  return (
    <output className="starting">
      {starting?.map((c) => (
        <span key={c.name}>
          <span className="muted">Starting {c.name}. The first start may have to download it.</span>
          <code className="muted one-line">{c.output.trim().split("\n").at(-1)}</code>
        </span>
      ))}
    </output>
  );
}

/** Opens a connector's sign-in in the browser. Pressing it again starts over. */
export function Connect({ name, label, disabled }: { name: string; label: string; disabled?: boolean }) {
  const signIn = useChange(SignIn);
  return (
    <>
      <Problem error={signIn.error} />
      {signIn.isPending && <output className="muted small">Finish signing in in your browser.</output>}
      <button className="button solid" aria-disabled={disabled} aria-busy={signIn.isPending} onClick={() => disabled || signIn.mutate(name)}>
        {label}
      </button>
    </>
  );
}
