import { useEffect, useRef, useState } from "react";

import * as backend from "../../wailsjs/go/desktop/Routines";
import type { store } from "../../wailsjs/go/models";
import { useChange } from "../backend";
import { ModelPicker } from "../chat/Models";
import { PlaceFields } from "../chat/Place";
import { useKept } from "../chat/useKept";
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
  const [draft, setDraft, forget] = useKept(`routine ${routine.id}`, routine);
  const [proposals, setProposals] = useState(0);
  const [confirming, setConfirming] = useState(false);
  const edit = (changes: Partial<store.Routine>) => setDraft({ ...draft, ...changes });
  const propose = useChange(backend.Propose);
  // The backend says whether a change needs confirming, and then saves nothing.
  const save = useChange(async (confirmed: boolean) => {
    const { id, needsConfirming } = await backend.Save(draft, confirmed);
    if (needsConfirming) setConfirming(true);
    else close(id);
  });
  const listing = routine.id !== "" || proposals > 0;
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (proposals > 0) list.current?.scrollIntoView();
  }, [proposals]);

  // A proposal arrives late, and must not undo what was typed meanwhile.
  const latest = useRef(edit);
  useEffect(() => {
    latest.current = edit;
  });
  function askModel() {
    if (!propose.isPending) propose.mutate(draft, { onSuccess: (writes) => latest.current({ writes }), onSettled: () => setProposals((n) => n + 1) });
  }

  function close(id: string) {
    forget();
    onClose(id);
  }

  return (
    <Page title={routine.id ? `Edit ${routine.name}` : "New routine"} lead="A routine never stops to ask. Setting it up is the approval.">
      <TextField label="Name" value={draft.name} onChange={(name) => edit({ name })} />
      <div className="prompt">
        <TextArea label="Prompt" rows={4} placeholder="Sum up yesterday's new tickets, and post that to the team's channel." value={draft.prompt} onChange={(prompt) => edit({ prompt })} />
        <ModelPicker value={draft.modelId} onChange={(modelId) => edit({ modelId })} />
      </div>
      <PlaceFields place={draft} onChange={edit} />
      <ScheduleFields cron={draft.cron} zone={draft.zone} onChange={edit} />
      <div ref={list} hidden={!listing}>
        <Section title="What it may change" lead="Reads and ticked writes run, and other writes are refused. Anything destructive, guarded, private or set to Ask is held: it does not run, and the routine goes on.">
          <Problem error={propose.error} />
          <WriteFields writes={draft.writes} hasFolder={draft.folder.trim() !== ""} onChange={(writes) => edit({ writes })} />
        </Section>
      </div>
      <div className="dock">
        <Problem error={!confirming && save.error} />
        <div className="dock-row">
          <button className="button quiet" onClick={() => close(routine.id)}>
            Cancel
          </button>
          <span className="grow" />
          <button className={listing ? "button" : "button solid"} aria-busy={propose.isPending} onClick={askModel}>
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
        <Dialog title={`Confirm ${draft.name}`} description="Each time it runs, it may:" confirm="Confirm and save" change={save} onConfirm={() => save.mutate(true)} onClose={() => setConfirming(false)}>
          <WriteList writes={draft.writes} />
          <Warnings writes={draft.writes} />
        </Dialog>
      )}
    </Page>
  );
}
