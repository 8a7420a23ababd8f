import { useState } from "react";

import { Sessions } from "../../wailsjs/go/desktop/Settings";
import { useLive } from "../backend";

/** A folder field that shows the newest session's project until the person types. */
export function useProjectFolder(): [string, (folder: string) => void] {
  const [typed, setTyped] = useState<string>();
  const recent = useLive("sessions", Sessions).data?.find((session) => session.project)?.project;
  return [typed ?? recent ?? "", setTyped];
}
