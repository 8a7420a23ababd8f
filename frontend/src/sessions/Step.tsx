import type { rewind } from "../../wailsjs/go/models";
import { outcomes, results } from "../activity/words";
import { ago, visiblePath } from "../format";
import { Facts } from "../ui/Page";
import { useNow } from "../ui/useNow";
import { Files, isEmpty } from "./Files";
import type { Target } from "./UndoDialog";

const scrollTo = (element: HTMLElement | null) => void element?.scrollIntoView({ block: "center" });

type Props = { step: rewind.Step; sought: boolean; project?: string; onUndo: (target: Target) => void };

export function Step({ step, sought, project, onUndo }: Props) {
  const now = useNow();
  const [only] = step.effects.length === 1 ? step.effects : [];
  const undoButton = ({ folder, obstacle }: rewind.Effect) =>
    !obstacle && (
      <button className="button" onClick={() => onUndo({ seq: step.seq, folder, keys: [] })}>
        {step.isUndo ? "Undo this undo" : "Undo from here"}
      </button>
    );
  return (
    <li ref={sought ? scrollTo : undefined} aria-current={sought || undefined}>
      <div className="dock-row">
        <div className="grow">
          <p className={step.isUndo ? undefined : "mono"}>{step.summary}</p>
          <Facts>
            {`Row ${step.seq}`}
            {ago(step.time, now)}
            {!step.isUndo && step.result !== "allowed" && results[step.result]}
            {step.outcome !== "succeeded" && (step.isUndo ? step.outcome && `The undo did not finish (${step.outcome})` : outcomes[step.outcome])}
            {step.result === "allowed" && step.effects.length === 0 && "No restore point"}
            {step.effects.length > 0 && step.effects.every((effect) => !effect.obstacle && isEmpty(effect)) && "No change to what Undo keeps"}
          </Facts>
        </div>
        {only && undoButton(only)}
      </div>
      {step.effects.map((effect) => (
        <div key={effect.folder} className="effect">
          {(!only || effect.folder !== project) && (
            <div className="dock-row">
              <p className="muted small">In {visiblePath(effect.folder)}</p>
              {!only && undoButton(effect)}
            </div>
          )}
          {effect.obstacle && <p className="caution small">It cannot be undone: {effect.obstacle}.</p>}
          <Files listing={effect} point={{ seq: step.seq, folder: effect.folder, undoing: false }} onUndo={(key) => onUndo({ seq: step.seq, folder: effect.folder, keys: [key] })} />
        </div>
      ))}
    </li>
  );
}
