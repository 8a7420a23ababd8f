import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { Answer, Card, Findings, Waiting } from "../../wailsjs/go/desktop/NeedsYou";
import type { desktop, present } from "../../wailsjs/go/models";
import { useLive } from "../backend";

export const useWaiting = () => useLive("waiting", Waiting);

/** A card never changes under one digest, so it is read once. */
export const cardQuery = ({ id, digest }: desktop.Waiting) => ({ queryKey: ["card", digest], queryFn: () => Card(id), staleTime: Infinity, gcTime: 0 });

/** What a card has gained since it was read. The last findings stay until newer ones are in. */
export function useFindings(card: present.Card): present.Findings {
  const edition = useWaiting().data?.find((waiting) => waiting.digest === card.digest)?.edition;
  const [findings, setFindings] = useState<present.Findings>(card);
  const enabled = edition !== undefined && edition !== findings.edition;
  const { data } = useQuery({ queryKey: ["findings", card.digest, edition], queryFn: () => Findings(card.id), enabled, staleTime: Infinity, gcTime: 0 });
  if (data && data.edition !== findings.edition) setFindings(data);
  return findings;
}

export type Reply = { card: present.Card; answer: string; note?: string };

/** A note goes only with Deny. */
export const answerCard = ({ card, answer, note = "" }: Reply) => Answer({ id: card.id, digest: card.digest, answer, note: answer === "deny" ? note : "" });
