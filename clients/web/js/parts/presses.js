/** One press is one action, on every page. Controls marked `data-repeats` are exempt. */

/** Longer than the gap in a double tap, and shorter than anyone needs to read what has changed. */
export const REST_MS = 350;

const CONTROLS = ":is(a, button):not([data-repeats])";

export function guardPresses() {
  const root = document.documentElement;
  let resting = 0;
  /** @param {Event} event */
  const isOnControl = ({ target }) => target instanceof Element && target.closest(CONTROLS);
  /** @param {Event} event */
  const swallow = (event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  /** @param {MouseEvent} click */
  function onClick(click) {
    if (!click.detail || !isOnControl(click)) return;
    if (click.detail > 1) return swallow(click);
    // The style sheet takes the controls out of reach, also those that this press brings up.
    root.toggleAttribute("data-resting", true);
    clearTimeout(resting);
    resting = setTimeout(() => root.removeAttribute("data-resting"), REST_MS);
  }
  addEventListener("click", onClick, true);
  // The second half would otherwise select a word, or take the focus away.
  addEventListener("mousedown", (press) => {
    const isTyping =
      press.target instanceof Element && press.target.closest("input, select, label");
    if (root.hasAttribute("data-resting") && !isTyping) press.preventDefault();
  });
  addEventListener("keydown", (key) => key.repeat && key.key === "Enter" && swallow(key), true);
}
