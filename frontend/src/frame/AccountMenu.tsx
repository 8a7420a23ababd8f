import { ChevronsUpDown, LogOut, Plus, Power, Ticket } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { useState } from "react";

import { Quit, SignOut, SignOutEffects, Switch } from "../../wailsjs/go/desktop/Frame";
import type { service } from "../../wailsjs/go/models";
import { useChange, useLive } from "../backend";
import { JoinDialog } from "../organization/Join";
import { NewOrganizationDialog } from "../organization/New";
import { Dialog } from "../ui/Dialog";
import { Menu, MenuChoices } from "../ui/fields";
import { Problem } from "../ui/Page";

export function AccountMenu({ identity, onSignOut }: { identity: service.Identity; onSignOut: () => void }) {
  const [creating, setCreating] = useState(false);
  const [joining, setJoining] = useState(false);
  const switchTo = useChange(Switch);
  const { user, organization } = identity;
  return (
    <>
      <Problem error={switchTo.error} />
      <Menu
        align="start"
        trigger={
          <button className="nav-item account">
            <span className="visually-hidden">Account: </span>
            <span className="avatar" aria-hidden>
              {Array.from(organization)[0]}
            </span>
            <span className="wide-only grow account-names">
              <strong>{organization}</strong>
              <span className="muted">{user}</span>
            </span>
            <ChevronsUpDown className="wide-only" size={14} aria-hidden />
          </button>
        }
      >
        <DropdownMenu.Label className="menu-label">Organization</DropdownMenu.Label>
        <MenuChoices value={organization} options={identity.organizations.map((name) => ({ value: name, label: name }))} onChange={switchTo.mutate} />
        <DropdownMenu.Item className="menu-item" onSelect={() => setCreating(true)}>
          <Plus size={14} aria-hidden /> New organization…
        </DropdownMenu.Item>
        <DropdownMenu.Item className="menu-item" onSelect={() => setJoining(true)}>
          <Ticket size={14} aria-hidden /> Join with an invitation…
        </DropdownMenu.Item>
        <DropdownMenu.Separator className="menu-separator" />
        <DropdownMenu.Item className="menu-item" onSelect={onSignOut}>
          <LogOut size={14} aria-hidden /> Sign out…
        </DropdownMenu.Item>
        <DropdownMenu.Item className="menu-item" onSelect={() => void Quit()}>
          <Power size={14} aria-hidden /> Quit Byleave
        </DropdownMenu.Item>
      </Menu>
      {joining && <JoinDialog link="" onClose={() => setJoining(false)} />}
      {creating && <NewOrganizationDialog onClose={() => setCreating(false)} />}
    </>
  );
}

export function SignOutDialog({ onClose, onDone }: { onClose: () => void; onDone: () => void }) {
  const effects = useLive("sign-out effects", SignOutEffects);
  const signOut = useChange(SignOut);
  return (
    <Dialog
      title="Sign out of Byleave?"
      description="Everything your agents ask is refused until someone signs in. Your Ask and Deny rules, connectors and log stay."
      confirm="Sign out"
      danger
      change={signOut}
      onConfirm={() => signOut.mutate(undefined, { onSuccess: onDone })}
      onClose={onClose}
    >
      <ul className="bullets">{effects.data?.map((effect) => <li key={effect}>{effect}</li>)}</ul>
    </Dialog>
  );
}
