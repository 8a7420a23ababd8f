export const repeats = [
  { value: "hourly", label: "Every hour" },
  { value: "daily", label: "Every day" },
  { value: "weekdays", label: "Weekdays" },
  { value: "weekly", label: "Every week" },
  { value: "cron", label: "Cron" },
];

export const days = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"].map((label, day) => ({ value: String(day), label }));

/** A schedule in plain choices. `time` is HH:MM, as typed. */
export type Plan = { repeat: string; time: string; day: string; cron: string };

export function planOf(cron: string): Plan {
  const plan = { repeat: cron === "0 * * * *" ? "hourly" : "cron", time: "09:00", day: "1", cron };
  const [, minute, hour, day] = /^(\d\d?) (\d\d?) \* \* (\*|1-5|[0-6])$/.exec(cron) ?? [];
  if (!minute || !hour || !day) return plan;
  const time = `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`;
  return day === "*" || day === "1-5" ? { ...plan, time, repeat: day === "*" ? "daily" : "weekdays" } : { ...plan, time, day, repeat: "weekly" };
}

/** Returns "" while the time cannot be read. */
export function cronOf({ repeat, time, day, cron }: Plan): string {
  if (repeat === "cron") return cron;
  if (repeat === "hourly") return "0 * * * *";
  const [, hour, minute] = /^([01]?\d|2[0-3]):([0-5]\d)$/.exec(time.trim()) ?? [];
  return hour ? `${Number(minute)} ${Number(hour)} * * ${{ daily: "*", weekdays: "1-5" }[repeat] ?? day}` : "";
}

export function describe(cron: string): string {
  const { repeat, time, day } = planOf(cron);
  if (repeat === "cron") return `Cron ${cron}`;
  const label = repeat === "weekly" ? `Every ${days[Number(day)]!.label}` : repeats.find(({ value }) => value === repeat)!.label;
  return repeat === "hourly" ? label : `${label} at ${time}`;
}

export function when(time: number, timeZone?: string): string {
  const style = { weekday: "short", day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" } as const;
  try {
    return new Date(time).toLocaleString("en-GB", { ...style, timeZone });
  } catch {
    // The page knows fewer zones than the backend.
    return new Date(time).toLocaleString("en-GB", { ...style, timeZoneName: "short" });
  }
}
