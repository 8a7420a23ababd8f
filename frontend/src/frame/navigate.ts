import { createContext } from "react";

/** Goes to a page, such as "settings". */
export const Navigate = createContext<(path: string) => void>(() => {});
