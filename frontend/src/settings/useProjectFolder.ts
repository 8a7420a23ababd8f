import { useState } from "react";

import { List } from "../../wailsjs/go/desktop/Sessions";
import { useLive } from "../backend";

/** A folder field that shows the newest session's project until the person types. */
export function useProjectFolder(): [string, (folder: string) => void] {
  const [typed, setTyped] = useState<string>();
  const recent = useLive("sessions", List, 0).data?.find((session) => session.project)?.project;
  return [typed ?? recent ?? "", setTyped];
}
