import { Restore, Revoke } from "../../wailsjs/go/desktop/Remembered";
import { useRemovable } from "../ui/Removable";

/** The rows of remembered choices or Allow patterns. */
export const useRevocable = <Choice extends { id: string }>(choices: Choice[]) =>
  useRemovable(choices, { keyOf: ({ id }) => id, remove: ({ id }) => Revoke(id), restore: ({ id }) => Restore(id) });
