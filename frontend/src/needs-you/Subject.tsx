import { Fragment, useState } from "react";

import type { action, present } from "../../wailsjs/go/models";
import { count } from "../format";
import { Diff } from "../ui/Diff";

/** What a card is about, in full. */
export function Subject({ card }: { card: present.Card }) {
  const [exact, setExact] = useState(false);
  const subject = card.subject;
  if (!subject) return null;
  // The card's heading has the folder of a command.
  const fields = subject.fields.filter(({ label }) => subject.kind !== "command" || label !== "Folder");
  const lines = subject.command.split("\n").length;
  return (
    <>
      {subject.tool && (
        <p className="tool">
          <code>
            {subject.connector} / {subject.tool}
          </code>
          {subject.exact && <ExactToggle exact={exact} onChange={setExact} />}
        </p>
      )}
      {card.toolChange && (
        <div className="file">
          <p className="file-name">This tool has changed since you last saw it</p>
          <Diff text={card.toolChange} />
        </div>
      )}
      {lines > 3 && <p className="muted small">{count(lines, "line")}</p>}
      {subject.command && <pre className="code">{subject.command}</pre>}
      {card.parts.length > 0 && subject.diffs.length === 0 && <Parts parts={card.parts} />}
      {exact ? <pre className="code">{subject.exact}</pre> : <Fields fields={[...card.flashes.flatMap(flashFields), ...fields]} />}
      {subject.diffs.map((diff) => (
        <div className="file" key={diff.path + diff.text.slice(0, 200)}>
          <p className="file-name">
            <code>{diff.path}</code> <span className="muted">{diff.note || (!diff.text && "No change")}</span>
          </p>
          {diff.text && <Diff text={diff.text} />}
        </div>
      ))}
      {card.purpose && (
        <blockquote>
          <span className="muted small">In the agent’s words</span>
          <p>{card.purpose}</p>
        </blockquote>
      )}
    </>
  );
}

function ExactToggle({ exact, onChange }: { exact: boolean; onChange: (exact: boolean) => void }) {
  return (
    <button className="link" onClick={() => onChange(!exact)}>
      {exact ? "Show as fields" : "Show exact JSON"}
    </button>
  );
}

function flashFields({ operation, target, device, firmware, erase }: action.Flash): present.Field[] {
  const unsaid = "Not named in the command";
  return [
    { label: "Target", value: target || unsaid },
    { label: "Device", value: device || unsaid },
    ...(operation === "erase" ? [] : [{ label: "Firmware", value: firmware || unsaid }]),
    { label: "Erase", value: erase ? "Yes, it erases the device" : "No" },
  ];
}

function Fields({ fields }: { fields: present.Field[] }) {
  if (fields.length === 0) return null;
  return (
    <dl className="fields">
      {[...fields.entries()].map(([position, { label, value }]) => (
        <Fragment key={position}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </Fragment>
      ))}
    </dl>
  );
}

function Parts({ parts }: { parts: present.CardPart[] }) {
  const asking = [...parts.entries()].filter(([, part]) => part.asks);
  return (
    <div>
      <p className="muted small">
        {asking.length < parts.length ? `${asking.length} of ${parts.length} parts` : "Every part"} {asking.length > 1 && asking.length < parts.length ? "need" : "needs"} your answer
      </p>
      <ul className="parts">
        {asking.map(([position, part]) => (
          <li key={position} data-class={part.class}>
            <code>{part.text}</code>
            <span className="muted">{part.why}</span>
          </li>
        ))}
      </ul>
    </div>
  );
}
