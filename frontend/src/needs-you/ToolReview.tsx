import { PlugZap } from "lucide-react";
import { useId, useRef } from "react";

import { Settle } from "../../wailsjs/go/desktop/Connectors";
import type { connector } from "../../wailsjs/go/models";
import { useChange } from "../backend";
import { Diff } from "../ui/Diff";
import { Facts, Problem } from "../ui/Page";
import { useSettled } from "./useSettled";

/** A tool that is new or has changed, waiting for its owner. */
export function ToolReview({ review, shift }: { review: connector.Review; shift: number }) {
  const element = useRef<HTMLElement>(null);
  const settled = useSettled(element, shift);
  const settle = useChange((accept: boolean) => Settle(review.connector, review.digest, accept));
  const titleId = useId();
  const title = review.new ? `${review.connector} has a new tool: ${review.tool}` : `${review.connector} changed its tool ${review.tool}`;
  return (
    <article ref={element} className="card" aria-labelledby={titleId}>
      <header className="card-header">
        <span className="card-icon">
          <PlugZap size={17} aria-hidden />
        </span>
        <div className="grow">
          <h2 id={titleId}>{title}</h2>
          <Facts>
            <span>Class: {review.class}</span>
            <span>{review.new ? "Agents cannot use it until you accept it" : "What you allowed for it has lapsed"}</span>
          </Facts>
        </div>
      </header>
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- a keyboard must be able to scroll it */}
      <section className="card-body" tabIndex={0} aria-label={`Details: ${title}`}>
        <div className="file">
          <Diff text={review.difference} />
        </div>
      </section>
      <footer className="card-footer">
        <Problem error={settle.error} />
        <div className="answers">
          <button className="button" aria-disabled={!settled} onClick={() => settled && settle.mutate(false)}>
            Deny the tool
          </button>
          <span className="grow" />
          <button className="button" aria-disabled={!settled} onClick={() => settled && settle.mutate(true)}>
            Accept
          </button>
        </div>
      </footer>
    </article>
  );
}
