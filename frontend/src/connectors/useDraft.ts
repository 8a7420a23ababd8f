import { keepPreviousData, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useRef, useState } from "react";

import { DraftPermissions, EditPermissions, SavePermissions } from "../../wailsjs/go/desktop/Connectors";
import type { connector } from "../../wailsjs/go/models";

type Changes = Record<string, string>;

/** A connector's permissions page with unsaved edits. Only the changes are held, so rules that arrive meanwhile show through and are not saved over. */
export function useDraft(name: string) {
  const [changes, setChanges] = useState<Changes>({});
  const [picked, setPicked] = useState<{ preset?: string; from: Changes }>();
  const newest = useRef(changes);
  const queries = useQueryClient();
  // No earlier draft is kept, since it would show for a moment with rules that have been replaced.
  const page = useQuery({ queryKey: ["live", "draft", name, changes], queryFn: () => DraftPermissions(name, changes), placeholderData: keepPreviousData, gcTime: 0 });
  // The scope runs steps in order, each on what the one before it left.
  const step = useMutation({
    scope: { id: `draft ${name}` },
    mutationFn: async (next: (changes: Changes) => Promise<Changes>) => setChanges((newest.current = await next(newest.current))),
    onError: () => setPicked(undefined),
  });
  const [saving, setSaving] = useState(false);

  return {
    page: page.data,
    error: page.error ?? step.error,
    saving,
    // A radio button must show its pick before the backend has answered.
    preset: picked?.preset && (picked.from === changes || page.isPlaceholderData) ? picked.preset : page.data?.preset,
    edit(edit: connector.PermissionEdit) {
      setPicked({ preset: edit.preset, from: changes });
      step.mutate((from) => EditPermissions(name, from, edit));
    },
    discard() {
      setPicked(undefined);
      step.mutate(async () => ({}));
    },
    save(approveReadOnly: boolean, onSaved: () => void) {
      setSaving(true);
      step.mutate(async (rules) => {
        await SavePermissions(name, { rules, approveReadOnly }).finally(() => setSaving(false));
        await queries.invalidateQueries({ queryKey: ["live"] });
        onSaved();
        return {};
      });
    },
  };
}
