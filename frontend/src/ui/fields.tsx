import { Check, ChevronDown, Search } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { type ComponentProps, type KeyboardEvent, type ReactNode, useId, useState } from "react";

type TextProps = Omit<ComponentProps<"input">, "onChange"> & { label: string; value: string; onChange: (value: string) => void };

export function TextField({ label, onChange, ...input }: TextProps) {
  return (
    <label className="field">
      <span>{label}</span>
      {/* WebKit would add the placeholder to a name that came from the label. */}
      <input aria-label={label} spellCheck={false} autoComplete="off" {...input} onChange={(event) => onChange(event.target.value)} />
    </label>
  );
}

export function TextArea({ label, onChange, ...area }: Pick<TextProps, "label" | "value" | "onChange" | "placeholder"> & { rows: number }) {
  return (
    <label className="field">
      <span>{label}</span>
      <textarea aria-label={label} className="mono" spellCheck={false} {...area} onChange={(event) => onChange(event.target.value)} />
    </label>
  );
}

export function SearchField({ label, value, onChange }: TextProps) {
  return (
    <label className="search">
      <Search size={15} aria-hidden />
      <input type="search" aria-label={label} placeholder="Search" value={value} onChange={(event) => onChange(event.target.value)} />
    </label>
  );
}

export function Checkbox({ label, checked, onChange }: { label: string; checked: boolean; onChange: (checked: boolean) => void }) {
  return (
    <label className="check">
      <input type="checkbox" checked={checked} onChange={(event) => onChange(event.target.checked)} />
      {label}
    </label>
  );
}

const steps: Record<string, number> = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1 };

/** A radio button whose arrow keys only move, since picking may save. Space, Enter or a click picks. */
export function Radio({ onPick, ...input }: Pick<ComponentProps<"input">, "name" | "checked" | "disabled"> & { onPick: () => void }) {
  function onKeyDown(event: KeyboardEvent<HTMLInputElement>) {
    const step = steps[event.key];
    if (step) {
      event.preventDefault();
      const group = [...event.currentTarget.closest("fieldset")!.querySelectorAll<HTMLElement>("[type=radio]:enabled")];
      group.at((group.indexOf(event.currentTarget) + step) % group.length)?.focus();
    } else if (event.key === "Enter" && !input.checked) {
      event.preventDefault();
      onPick();
    }
  }
  return <input type="radio" {...input} onChange={onPick} onKeyDown={onKeyDown} />;
}

/** Picks one of a few options that are all in sight. */
export function Segments({ label, value, options, onChange }: ComponentProps<typeof Picker>) {
  const name = useId();
  return (
    <fieldset className="segments" aria-label={label}>
      {options.map((option) => (
        <label key={option.value}>
          <Radio name={name} checked={option.value === value} onPick={() => onChange(option.value)} />
          <span className="button">{option.label}</span>
        </label>
      ))}
    </fieldset>
  );
}

export function Menu({ trigger, align = "end", children }: { trigger: ReactNode; align?: "start" | "end"; children: ReactNode }) {
  const [open, setOpen] = useState(false);
  // Radix opens on a pointer or a key. A screen reader sends a click with neither, which has no count.
  return (
    <DropdownMenu.Root modal={false} open={open} onOpenChange={setOpen}>
      <DropdownMenu.Trigger asChild onClick={(event) => event.detail === 0 && setOpen(true)}>
        {trigger}
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content className="menu" align={align} sideOffset={6} collisionPadding={8}>
          {children}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

export type Option = { value: string; label: string };

export function MenuChoices({ value, options, onChange }: { value: string; options: readonly Option[]; onChange: (value: string) => void }) {
  return (
    <DropdownMenu.RadioGroup value={value} onValueChange={onChange}>
      {options.map((option) => (
        <DropdownMenu.RadioItem key={option.value} value={option.value} className="menu-item">
          <span className="grow">{option.label}</span>
          <DropdownMenu.ItemIndicator>
            <Check size={14} aria-hidden />
          </DropdownMenu.ItemIndicator>
        </DropdownMenu.RadioItem>
      ))}
    </DropdownMenu.RadioGroup>
  );
}

/** Picks one of a few options. A native select would take the system's colours and not the page's. */
export function Picker({ label, ...choices }: ComponentProps<typeof MenuChoices> & { label: string }) {
  const chosen = choices.options.find((option) => option.value === choices.value)?.label;
  return (
    <Menu
      trigger={
        <button type="button" className="button" aria-label={`${label}: ${chosen}`}>
          {chosen}
          <ChevronDown size={14} aria-hidden />
        </button>
      }
    >
      <MenuChoices {...choices} />
    </Menu>
  );
}
