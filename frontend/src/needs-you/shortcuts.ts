import type { KeyboardEvent as ReactKeyboardEvent } from "react";

type Press = Pick<KeyboardEvent, "key" | "ctrlKey" | "metaKey" | "shiftKey" | "altKey" | "repeat">;

/** The answer that a key press stands for. In a note Enter sends it, whatever is held with it, so nothing there allows. */
export function answerOf(press: Press, inNote = false): "deny" | "once" | "always" | undefined {
  if (press.repeat) return undefined;
  if (inNote && press.key === "Enter") return "deny";
  // AltGr is reported as Ctrl with Alt.
  if (!(press.ctrlKey || press.metaKey) || press.altKey) return undefined;
  if (press.key === "Enter") return press.shiftKey ? "always" : "once";
  return press.key.toLowerCase() === "d" ? "deny" : undefined;
}

export function inSight(element: Element): boolean {
  const { top, bottom } = element.getBoundingClientRect();
  const middle = (top + bottom) / 2;
  return middle > 0 && middle < window.innerHeight;
}

/**
 * Makes the key handler of something that can be answered. A key reaches only the element that holds the focus,
 * so no press can have two targets. A target that is out of sight is shown instead of answered.
 */
export function onShortcut(answer: (chosen: string) => void) {
  return (event: ReactKeyboardEvent<HTMLElement>) => {
    const { currentTarget, target, nativeEvent } = event;
    // React also delivers the keys of a menu, which is drawn elsewhere. WebKit marks a composition's last key 229.
    if (!(target instanceof Element) || !currentTarget.contains(target) || nativeEvent.isComposing || event.keyCode === 229) return;
    const chosen = answerOf(event, target.matches(".note"));
    if (!chosen) return;
    // The focused button must not act on it as well.
    event.preventDefault();
    event.stopPropagation();
    if (inSight(currentTarget)) answer(chosen);
    else currentTarget.scrollIntoView({ block: "nearest" });
  };
}

/** After an answer, the focus must not fall on another card, or be lost with this one. */
export const restFocus = () => document.querySelector("h1")?.focus({ preventScroll: true });
