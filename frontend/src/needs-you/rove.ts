import { answerOf, inSight } from "./shortcuts";

/**
 * Makes the cards in a list one tab stop: Tab reaches the current card and its controls, and ↑ ↓ Home End
 * change the card. It works on the elements, so that every kind of card and every control in one takes part.
 */
export function rove(list: HTMLElement): () => void {
  const cards = () => [...list.querySelectorAll<HTMLElement>(".card")];
  // A position, so that the card which replaces an answered one is next.
  let current = 0;

  function setTabStops() {
    const all = cards();
    const focused = all.findIndex((card) => card.contains(document.activeElement));
    current = focused >= 0 ? focused : Math.max(0, Math.min(current, all.length - 1));
    for (const [position, card] of all.entries()) {
      for (const stop of [card, ...card.querySelectorAll<HTMLElement>("a, button, input, summary, [tabindex]")]) stop.tabIndex = position === current ? 0 : -1;
    }
  }

  function destination(event: KeyboardEvent, from: Element): HTMLElement | undefined {
    const all = cards();
    if (list.contains(from)) {
      const usesArrows = from.matches(".note") || (!from.matches(".card, button, input") && from.scrollHeight > from.clientHeight);
      return usesArrows ? undefined : { ArrowUp: all[current - 1], ArrowDown: all[current + 1], Home: all[0], End: all.at(-1) }[event.key];
    }
    // While no card has the focus a shortcut answers nothing. It shows which card the next one would answer.
    const enters = from.matches("body, main, h1, .nav-item") && (event.key === "ArrowDown" || answerOf(event));
    return enters ? ([...all.slice(current), ...all].find(inSight) ?? all[current]) : undefined;
  }

  function onKey(event: KeyboardEvent) {
    const card = !event.defaultPrevented && event.target instanceof Element && destination(event, event.target);
    if (!card) return;
    event.preventDefault();
    card.focus({ preventScroll: true });
    card.scrollIntoView({ block: "nearest" });
  }

  const observer = new MutationObserver(setTabStops);
  observer.observe(list, { childList: true, subtree: true });
  list.addEventListener("focusin", setTabStops);
  document.addEventListener("keydown", onKey);
  setTabStops();
  return () => {
    observer.disconnect();
    list.removeEventListener("focusin", setTabStops);
    document.removeEventListener("keydown", onKey);
  };
}
