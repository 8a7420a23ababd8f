import { Answer, Card, Waiting } from "../../wailsjs/go/desktop/NeedsYou";
import type { desktop, present } from "../../wailsjs/go/models";
import { useLive } from "../backend";

export const useWaiting = () => useLive("waiting", Waiting);

/** A card never changes under one digest, so it is read once. */
export const cardQuery = ({ id, digest }: desktop.Waiting) => ({ queryKey: ["card", digest], queryFn: () => Card(id), staleTime: Infinity, gcTime: 0 });

export type Reply = { card: present.Card; answer: string; note?: string };

/** A note goes only with Deny. */
export const answerCard = ({ card, answer, note = "" }: Reply) => Answer({ id: card.id, digest: card.digest, answer, note: answer === "deny" ? note : "" });
