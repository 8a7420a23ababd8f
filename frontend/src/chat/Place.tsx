import { useOrganization } from "../organization/useOrganization";
import { Picker, TextField } from "../ui/fields";

export type Place = { folder: string; workspace: string };

/** Where a chat or a routine works. */
export function PlaceFields({ place, onChange }: { place: Place; onChange: (place: Place) => void }) {
  const { folder, workspace } = place;
  const workspaces = useOrganization()?.workspaces ?? [];
  const options = [{ value: "", label: "No workspace" }, ...workspaces.map((name) => ({ value: name, label: name }))];
  return (
    <div className="inline-form">
      <TextField label="Project folder, for commands and files" placeholder="None, or a path such as ~/code/app" value={folder} onChange={(typed) => onChange({ workspace, folder: typed })} />
      {(workspaces.length > 0 || workspace) && <Picker label="Workspace" value={workspace} options={options} onChange={(picked) => onChange({ folder, workspace: picked })} />}
    </div>
  );
}
