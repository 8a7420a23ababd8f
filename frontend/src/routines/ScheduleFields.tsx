import { useState } from "react";

import { Upcoming } from "../../wailsjs/go/desktop/Routines";
import { useLive } from "../backend";
import { Picker, Segments, TextField } from "../ui/fields";
import { Problem, Section } from "../ui/Page";
import { cronOf, days, type Plan, planOf, repeats, when } from "./schedule";

type Props = { cron: string; zone: string; onChange: (changes: { cron?: string; zone?: string }) => void };

export function ScheduleFields({ cron, zone, onChange }: Props) {
  const [plan, setPlan] = useState(planOf(cron));
  const upcoming = useLive("upcoming", Upcoming, cron, zone);
  const timed = plan.repeat !== "cron" && plan.repeat !== "hourly";

  function edit(changes: Partial<Plan>) {
    const next = { ...plan, cron, ...changes };
    setPlan(next);
    onChange({ cron: cronOf(next) });
  }

  return (
    <Section title="Schedule">
      <Segments label="Repeat" value={plan.repeat} options={repeats} onChange={(repeat) => edit({ repeat })} />
      <div className="inline-form">
        {plan.repeat === "weekly" && <Picker label="Day" value={plan.day} options={days} onChange={(day) => edit({ day })} />}
        {timed && <TextField label="Time" placeholder="09:00" value={plan.time} onChange={(time) => edit({ time })} />}
        {plan.repeat === "cron" && <TextField label="Minute, hour, day, month, weekday" className="mono" value={cron} onChange={(typed) => edit({ cron: typed })} />}
        <TextField label="Time zone" placeholder="Europe/Paris" value={zone} onChange={(typed) => onChange({ zone: typed })} />
      </div>
      {upcoming.error ? (
        <Problem error={timed && !cron ? "write the time as hours and minutes, such as 17:30" : upcoming.error} />
      ) : (
        <output className="muted">Next runs: {upcoming.data?.map((time) => when(time, zone)).join(" · ")}</output>
      )}
    </Section>
  );
}
