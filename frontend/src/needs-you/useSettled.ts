import { type RefObject, useEffect, useState } from "react";

const settleMs = 400;

/**
 * Reports whether an element has been still for long enough that a click on it
 * is meant for it. The wait starts again when the element appears, when the
 * layout moves it, and when `shift` changes. Scrolling is the person's own doing.
 */
export function useSettled(element: RefObject<HTMLElement | null>, shift = 0): boolean {
  const [moves, setMoves] = useState(0);
  const [stillSince, setStillSince] = useState<string>();
  const position = `${shift} ${moves}`;

  useEffect(() => {
    const timer = setTimeout(() => setStillSince(position), settleMs);
    return () => clearTimeout(timer);
  }, [position]);

  useEffect(() => {
    const watched = element.current;
    const page = watched?.closest(".page");
    if (!watched || !page) return undefined;
    const moved = () => setMoves((n) => n + 1);
    let top = watched.offsetTop;
    const observer = new ResizeObserver(() => {
      if (watched.offsetTop !== top) moved();
      top = watched.offsetTop;
    });
    observer.observe(page);
    document.addEventListener("visibilitychange", moved);
    return () => {
      observer.disconnect();
      document.removeEventListener("visibilitychange", moved);
    };
  }, [element]);

  return stillSince === position;
}
