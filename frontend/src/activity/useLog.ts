import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";

import { Await } from "../../wailsjs/go/desktop/Activity";
import { queryClient } from "../backend";

const redrawEvery = 400;

/** Reads from the log, and again whenever useFollowLog sees it change. */
export function useLog<Data>(key: unknown[], read: () => Promise<Data>) {
  // With no cache, one user's rows are never shown to the next.
  return useQuery({ queryKey: ["log", ...key], queryFn: read, placeholderData: keepPreviousData, gcTime: 0 });
}

export function useFollowLog() {
  useEffect(() => {
    const closed = new AbortController();
    const follow = async () => {
      for (let last = -1; !closed.signal.aborted; ) {
        last = await Await(last);
        await queryClient.invalidateQueries({ queryKey: ["log"] });
        await new Promise((resume) => setTimeout(resume, redrawEvery));
      }
    };
    void follow();
    return () => closed.abort();
  }, []);
}
