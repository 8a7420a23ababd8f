import { Standing } from "../../wailsjs/go/desktop/Organization";
import { useLive } from "../backend";

/** What the active organization and the machine permit. */
export const useStanding = () => useLive("standing", Standing).data;
