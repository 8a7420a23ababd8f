import { use } from "react";

import type { audit } from "../../wailsjs/go/models";
import { Navigate } from "../frame/navigate";

const dayName = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", timeZone: "UTC" });

const tally = ({ asked, automatic }: Omit<audit.Day, "date">) => `${asked.toLocaleString("en")} asked, ${automatic.toLocaleString("en")} automatic`;

export function Overview({ summary: { days, askers } }: { summary: audit.Summary }) {
  const navigate = use(Navigate);
  const total = days.reduce((sum, day) => ({ asked: sum.asked + day.asked, automatic: sum.automatic + day.automatic }), { asked: 0, automatic: 0 });
  const tallest = Math.max(...days.map((day) => day.asked + day.automatic));
  if (tallest === 0) return null;
  return (
    <div className="overview">
      <figure>
        <figcaption>
          <h2>Last {days.length} days</h2>
          <span className="legend small" data-kind="asked">
            {total.asked.toLocaleString("en")} asked
          </span>
          <span className="legend small" data-kind="automatic">
            {total.automatic.toLocaleString("en")} automatic
          </span>
        </figcaption>
        <div className="chart">
          {days.map((day) => {
            const label = `${dayName.format(new Date(day.date))}: ${tally(day)}`;
            return (
              // oxlint-disable-next-line jsx-a11y/prefer-tag-over-role -- the bar is drawn with CSS
              <div key={day.date} role="img" aria-label={label} title={label}>
                {(["asked", "automatic"] as const).map((kind) => day[kind] > 0 && <span key={kind} data-kind={kind} style={{ height: `${(100 * day[kind]) / tallest}%` }} />)}
              </div>
            );
          })}
        </div>
      </figure>
      {askers.length > 0 && (
        <section aria-label="Asks most">
          <h2>Asks most</h2>
          <ul>
            {askers.map((asker) => (
              <li key={asker.label + asker.quiet}>
                <code className="grow one-line" title={asker.label}>
                  {asker.label}
                </code>
                <span className="muted small">{asker.count}×</span>
                {asker.page ? (
                  <button className="link small" onClick={() => navigate(asker.page)}>
                    {asker.quiet}
                  </button>
                ) : (
                  <span className="muted small">{asker.quiet}</span>
                )}
              </li>
            ))}
          </ul>
        </section>
      )}
    </div>
  );
}
