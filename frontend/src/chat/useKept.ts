import { useState } from "react";

import { Identity } from "../../wailsjs/go/desktop/Frame";
import { useLive } from "../backend";

const kept = new Map<string, unknown>();

/** State that outlives its screen, so that a look at another loses nothing. Each user and organization has its own. The last function forgets it. */
export function useKept<Value>(name: string, initial: Value): [Value, (value: Value) => void, () => void] {
  const identity = useLive("identity", Identity).data;
  const key = JSON.stringify([identity?.user, identity?.organization, name]);
  const [value, setValue] = useState(() => (kept.get(key) as Value | undefined) ?? initial);
  return [
    value,
    (next) => {
      kept.set(key, next);
      setValue(next);
    },
    () => kept.delete(key),
  ];
}
