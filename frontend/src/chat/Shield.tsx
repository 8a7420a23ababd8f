import { Check, Lock, Shield as ShieldIcon, ShieldAlert } from "lucide-react";
import { Dialog, DropdownMenu } from "radix-ui";

import { useOrganization } from "../organization/useOrganization";
import { Choices } from "../remembered/Remembered";
import { modes, useModeObstacle } from "../settings/Modes";
import { Menu } from "../ui/fields";

type ShieldProps = {
  mode: string;
  /** Set until the first message creates the chat. */
  pending: boolean;
  onPick: (mode: string) => void;
};

export function Shield({ mode, pending, onPick }: ShieldProps) {
  const forbidden = useOrganization()?.forbiddenModes ?? [];
  const obstacleTo = useModeObstacle();
  const label = modes.find(({ value }) => value === mode)?.label ?? "Mode";
  const Icon = forbidden.includes(mode) ? Lock : mode === "bypass" ? ShieldAlert : ShieldIcon;
  return (
    <Menu
      align="start"
      trigger={
        <button type="button" className="button quiet shield" data-mode={mode} aria-label={`Mode: ${label}${pending ? " Pending" : ""}`}>
          <Icon size={15} aria-hidden />
          <span className="one-line">{label}</span> {pending && <span className="tag">Pending</span>}
        </button>
      }
    >
      <DropdownMenu.RadioGroup value={mode} onValueChange={onPick}>
        {modes.map((option) => (
          <DropdownMenu.RadioItem key={option.value} value={option.value} disabled={!!obstacleTo(option.value)} className="menu-item">
            <span className="grow">
              {option.label}
              <span className="muted small mode-note">{obstacleTo(option.value) || option.runs}</span>
            </span>
            {forbidden.includes(option.value) ? <Lock size={14} aria-hidden /> : option.value === mode && <Check size={14} aria-hidden />}
          </DropdownMenu.RadioItem>
        ))}
      </DropdownMenu.RadioGroup>
      <DropdownMenu.Separator className="menu-separator" />
      <DropdownMenu.Label className="menu-label">
        No mode skips the card for destructive, guarded and device actions, private reads or Ask rules.
        {pending && " Your first message confirms the mode."}
      </DropdownMenu.Label>
    </Menu>
  );
}

/** What /permissions opens: the mode, and the remembered choices to revoke. */
export function PermissionsDialog({ shield, onClose }: { shield: ShieldProps; onClose: () => void }) {
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className="overlay" />
        <Dialog.Content className="dialog wide">
          <div className="dialog-body">
            <Dialog.Title>Permissions</Dialog.Title>
            <Dialog.Description className="muted">The mode is this chat's own. Remembered choices run without a card in every chat and agent.</Dialog.Description>
            <div className="inline-form">
              <Shield {...shield} />
            </div>
            <Choices />
          </div>
          <div className="dialog-buttons">
            <Dialog.Close className="button solid">Done</Dialog.Close>
          </div>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
