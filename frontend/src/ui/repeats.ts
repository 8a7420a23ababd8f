/**
 * Makes one gesture do one thing. What a click or a key does often puts something else under the pointer or
 * the focus: the next row, a menu's first item, whatever a dialog hid. The rest of that gesture is not meant for it.
 */
export function dropRepeats() {
  window.addEventListener("click", (event) => event.detail > 1 && drop(event), { capture: true });
  window.addEventListener("keydown", (event) => event.repeat && activates(event) && drop(event), { capture: true });
}

function activates({ key, shiftKey, target }: KeyboardEvent): boolean {
  if (!(target instanceof Element)) return false;
  if (key === " ") return target.matches("button, summary, [type=checkbox], [type=radio], [role^=menuitem]");
  return key === "Enter" && !(shiftKey && target.matches("textarea"));
}

function drop(event: Event) {
  event.preventDefault();
  event.stopPropagation();
}
