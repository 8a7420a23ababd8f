import "./routines.css";

import { CalendarClock } from "lucide-react";
import { use } from "react";

import { List } from "../../wailsjs/go/desktop/Routines";
import { useLive } from "../backend";
import { NoModel, useModels } from "../chat/Models";
import { Status } from "../chat/Transcript";
import { Navigate } from "../frame/navigate";
import { Empty, Page, Problem } from "../ui/Page";
import { blankRoutine, Editor } from "./Editor";
import { Routine, ScheduleFacts } from "./Routine";

export function Routines({ at }: { at: string }) {
  const navigate = use(Navigate);
  const { data: routines, error } = useLive("routines", List);
  const models = useModels();
  if (!routines || !models) return <Problem error={error} />;

  const open = routines.find(({ routine }) => routine.id === at);
  if (open) return <Routine routine={open.routine} last={open.last} />;
  if (routines.length === 0 && models.length === 0) return <NoModel title="Routines" />;
  if (at === "new") return <Editor routine={blankRoutine(models[0]?.id ?? "")} onClose={(id) => navigate(`routines/${id}`)} />;

  const add = (
    <button className="button" onClick={() => navigate("routines/new")}>
      New routine
    </button>
  );
  return (
    <Page title="Routines" lead="Prompts on a schedule. They run while this organization is active." actions={add}>
      {routines.length === 0 ? (
        <Empty icon={CalendarClock} title="No routines yet">
          <p className="muted">Say what to do and when. You confirm once what it may change.</p>
        </Empty>
      ) : (
        <div className="rows">
          {routines.map(({ routine, last }) => (
            <button key={routine.id} className="row-link" onClick={() => navigate(`routines/${routine.id}`)}>
              <div className="grow">
                <strong>{routine.name}</strong>
                <p className="muted small">
                  <ScheduleFacts routine={routine} />
                </p>
              </div>
              {last && <Status status={last.status} />}
            </button>
          ))}
        </div>
      )}
    </Page>
  );
}
