import { useState } from "react";

import * as backend from "../../wailsjs/go/desktop/Routines";
import type { store } from "../../wailsjs/go/models";
import { useChange } from "../backend";
import { ModelPicker } from "../chat/Models";
import { PlaceFields } from "../chat/Place";
import { Dialog } from "../ui/Dialog";
import { TextArea, TextField } from "../ui/fields";
import { Page, Problem, Section } from "../ui/Page";
import { ScheduleFields } from "./ScheduleFields";
import { Warnings, WriteFields, WriteList } from "./Writes";

export function blankRoutine(modelId: string): store.Routine {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  return { id: "", name: "", prompt: "", folder: "", workspace: "", modelId, cron: "0 9 * * 1-5", zone, writes: { tools: [], commands: [], projectEdits: false }, paused: false, nextAt: 0 };
}

export function Editor({ routine, onClose }: { routine: store.Routine; onClose: (id: string) => void }) {
  const [draft, setDraft] = useState(routine);
  const [confirming, setConfirming] = useState(false);
  const edit = (changes: Partial<store.Routine>) => setDraft((current) => ({ ...current, ...changes }));
  const propose = useChange(async () => edit({ writes: await backend.Propose(draft) }));
  // The backend says whether a change needs confirming, and then saves nothing.
  const save = useChange(async (confirmed: boolean) => {
    const { id, needsConfirming } = await backend.Save(draft, confirmed);
    if (needsConfirming) setConfirming(true);
    else onClose(id);
  });
  const [listing, setListing] = useState(routine.id !== "");

  return (
    <Page title={routine.id ? `Edit ${routine.name}` : "New routine"} lead="A routine never stops to ask. Setting it up is the approval.">
      <TextField label="Name" value={draft.name} onChange={(name) => edit({ name })} />
      <div className="prompt">
        <TextArea label="Prompt" rows={4} placeholder="Sum up yesterday's new tickets, and post that to the team's channel." value={draft.prompt} onChange={(prompt) => edit({ prompt })} />
        <ModelPicker value={draft.modelId} onChange={(modelId) => edit({ modelId })} />
      </div>
      <PlaceFields place={draft} onChange={edit} />
      <ScheduleFields cron={draft.cron} zone={draft.zone} onChange={edit} />
      {listing && (
        <Section title="What it may change" lead="Reads and ticked writes run, and other writes are refused. Anything destructive, guarded, private or set to Ask is held: it does not run, and the routine goes on.">
          <Problem error={propose.error} />
          <WriteFields writes={draft.writes} hasFolder={draft.folder.trim() !== ""} onChange={(writes) => edit({ writes })} />
        </Section>
      )}
      <div className="dock">
        <Problem error={!confirming && save.error} />
        <div className="dock-row">
          <button className="button quiet" onClick={() => onClose(routine.id)}>
            Cancel
          </button>
          <span className="grow" />
          <button className={listing ? "button" : "button solid"} aria-busy={propose.isPending} onClick={() => propose.isPending || propose.mutate(undefined, { onSettled: () => setListing(true) })}>
            Propose its writes
          </button>
          {listing && (
            <button className="button solid" aria-busy={save.isPending} onClick={() => save.isPending || save.mutate(false)}>
              Save
            </button>
          )}
        </div>
      </div>
      {confirming && (
        <Dialog title={`Confirm ${draft.name}`} description="Each time it runs, it may do this without asking:" confirm="Confirm and save" change={save} onConfirm={() => save.mutate(true)} onClose={() => setConfirming(false)}>
          <WriteList writes={draft.writes} />
          <Warnings writes={draft.writes} />
        </Dialog>
      )}
    </Page>
  );
}
