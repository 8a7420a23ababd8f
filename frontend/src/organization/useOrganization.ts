import { Summary } from "../../wailsjs/go/desktop/Organization";
import { useLive } from "../backend";

/** What the active organization and the machine permit. */
export const useOrganization = () => useLive("organization", Summary).data;
