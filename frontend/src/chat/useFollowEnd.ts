import { type RefCallback, useCallback, useState } from "react";

const nearEnd = 48;

/** Keeps the end of a page in sight as it grows, unless the person has scrolled away. Returns its ref, and a count of those scrolls. */
export function useFollowEnd(): [RefCallback<HTMLElement>, number] {
  const [scrolls, setScrolls] = useState(0);
  const follow = useCallback((page: HTMLElement | null) => {
    if (!page) return undefined;
    const scroller = page.closest("main")!;
    let height = 0;
    const observer = new ResizeObserver(() => {
      const wasAtEnd = scroller.scrollTop + scroller.clientHeight >= height - nearEnd;
      // What the person has just opened should stay where it is.
      const reading = document.activeElement?.closest("details:hover, .card:hover");
      height = scroller.scrollHeight;
      if (wasAtEnd && !reading) scroller.scrollTop = height;
      if (page.querySelector(".card")) setScrolls((n) => n + 1);
    });
    observer.observe(page);
    return () => observer.disconnect();
  }, []);
  return [follow, scrolls];
}
