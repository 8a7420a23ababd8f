import { Dialog as Radix } from "radix-ui";
import type { ReactNode } from "react";

import { Problem } from "./Page";

type Props = {
  title: string;
  description: string;
  /** Without it, there is nothing to confirm yet. */
  confirm: string | undefined;
  danger?: boolean;
  wide?: boolean;
  /** The change that confirming makes, for its progress and its error. */
  change: { isPending: boolean; error: unknown };
  onConfirm: () => void;
  onClose: () => void;
  children?: ReactNode;
};

/** A modal form with Cancel and one confirming button. It is open for as long as it is rendered. */
export function Dialog({ title, description, confirm, danger, wide, change, onConfirm, onClose, children }: Props) {
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="overlay" />
        {/* An Enter that is still held down from opening it confirms nothing. */}
        <Radix.Content className={wide ? "dialog wide" : "dialog"} onKeyDown={(event) => event.repeat && event.key === "Enter" && event.preventDefault()}>
          <form
            onSubmit={(event) => {
              event.preventDefault();
              if (confirm && !change.isPending) onConfirm();
            }}
          >
            <div className="dialog-body">
              <Radix.Title>{title}</Radix.Title>
              <Radix.Description className="muted">{description}</Radix.Description>
              {children}
              <Problem error={change.error} />
            </div>
            <div className="dialog-buttons">
              <Radix.Close className="button">Cancel</Radix.Close>
              {confirm && (
                <button type="submit" className={danger ? "button danger" : "button solid"} aria-busy={change.isPending}>
                  {confirm}
                </button>
              )}
            </div>
          </form>
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
