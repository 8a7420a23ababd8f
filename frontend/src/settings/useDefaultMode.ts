import { useQuery } from "@tanstack/react-query";

import { Identity } from "../../wailsjs/go/desktop/Frame";
import { DefaultMode } from "../../wailsjs/go/desktop/Settings";
import { useLive } from "../backend";

/** The mode of new sessions, or else the mistake in byleave.toml. Nothing announces an edit to that file, so it is polled. */
export const useDefaultMode = () =>
  useQuery({
    queryKey: ["live", "default mode"],
    // As data, since a query that has only ever failed forgets its error each time it is read again.
    queryFn: (): Promise<{ mode?: string; mistake?: string }> =>
      DefaultMode().then(
        (mode) => ({ mode }),
        (error: unknown) => ({ mistake: error instanceof Error ? error.message : String(error) }),
      ),
    refetchInterval: 2000,
  }).data;

/** The mistake in byleave.toml, until the frame has heard of it and shows it above every screen. */
export function useUnframedMistake(): string | undefined {
  const mistake = useDefaultMode()?.mistake;
  return useLive("identity", Identity).data?.obstacle ? undefined : mistake;
}
