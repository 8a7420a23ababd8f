import { CircleAlert, type LucideIcon } from "lucide-react";
import { Children, type ReactNode, useId } from "react";

import { sentence } from "../format";

export function Page({ title, lead, actions, children }: { title: string; lead?: ReactNode; actions?: ReactNode; children: ReactNode }) {
  return (
    <div className="page">
      <header className="page-header">
        <div>
          <h1 tabIndex={-1}>{title}</h1>
          {lead && <p className="muted">{lead}</p>}
        </div>
        {actions}
      </header>
      {children}
    </div>
  );
}

export function Section({ title, lead, children }: { title: string; lead?: ReactNode; children: ReactNode }) {
  const id = useId();
  return (
    <section className="section" aria-labelledby={id}>
      <div>
        <h2 id={id}>{title}</h2>
        {lead && <p className="muted">{lead}</p>}
      </div>
      {children}
    </section>
  );
}

export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children: ReactNode }) {
  return (
    <div className="empty">
      <span className="empty-icon">
        <Icon size={22} aria-hidden />
      </span>
      <h2>{title}</h2>
      {children}
    </div>
  );
}

/** A quiet line of short facts. */
export function Facts({ children }: { children: ReactNode }) {
  return <p className="muted small">{Children.toArray(children).filter(Boolean).flatMap((fact, index) => (index > 0 ? [" · ", fact] : fact))}</p>;
}

/** Shows an error from the backend, if there is one. */
export function Problem({ error }: { error: unknown }) {
  if (!error) return null;
  return (
    <p className="problem" role="alert">
      <CircleAlert size={15} aria-hidden />
      <span>{sentence(error)}</span>
    </p>
  );
}
