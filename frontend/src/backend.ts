import { keepPreviousData, QueryClient, useMutation, useQuery } from "@tanstack/react-query";

import { EventsOn } from "../wailsjs/runtime/runtime";

export const queryClient = new QueryClient({
  defaultOptions: {
    // The backend is in this process: it is never offline, and it says when it changes.
    queries: { networkMode: "always", retry: false, refetchOnWindowFocus: false },
    mutations: { networkMode: "always" },
  },
});

const refresh = () => queryClient.invalidateQueries({ queryKey: ["live"] });

EventsOn("changed", () => void refresh());

/** Reads from the backend, and again whenever the backend changes. */
export function useLive<Args extends unknown[], Data>(name: string, read: (...args: Args) => Promise<Data>, ...args: Args) {
  return useQuery({ queryKey: ["live", name, ...args], queryFn: () => read(...args), placeholderData: keepPreviousData });
}

/** Changes something in the backend. It counts as done once the screen is up to date. */
export function useChange<Input = void, Result = void>(change: (input: Input) => Promise<Result>) {
  return useMutation({ mutationFn: change, onSuccess: refresh });
}
