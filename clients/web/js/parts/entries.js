/** What the visitor has entered on a page, carried over when the page is drawn again. */

/** @typedef {HTMLInputElement | HTMLSelectElement} Control */

/** Outside a form, a choice takes effect at once, so the new page has it already. */
const CONTROLS = "form :is(input, select), input[type=search]";

/** Gives a function that puts the entries back, into the page as it is drawn anew.
 * @param {Element} page */
export function keepEntries(page) {
  const controls = () => /** @type {Control[]} */ ([...page.querySelectorAll(CONTROLS)]);
  const entries = new Map(
    controls()
      .filter((control) => isChanged(control) && !control.validity.badInput)
      .map((control) => [keyOf(control), control.value]),
  );
  // No script can read or write half a date, so the new page gets the old control itself.
  const halfTyped = new Map(
    controls()
      .filter(({ validity }) => validity.badInput)
      .map((control) => [keyOf(control), control]),
  );
  const focused = document.activeElement?.id;
  return () => {
    for (const control of controls()) {
      const old = halfTyped.get(keyOf(control));
      if (old) control.replaceWith(old);
    }
    for (const control of controls()) {
      const value = entries.get(keyOf(control));
      if (value !== undefined && enter(control, value))
        for (const type of ["input", "change"])
          control.dispatchEvent(new Event(type, { bubbles: true }));
      if (focused && control.id === focused) control.focus({ preventScroll: true });
    }
  };
}

/** @param {Control} control */
const keyOf = ({ id, name }) => id || name;

/** @param {Control} control */
function isChanged(control) {
  if (control instanceof HTMLSelectElement) return !control.selectedOptions[0]?.defaultSelected;
  if (control.type === "radio") return control.checked && !control.defaultChecked;
  return control.value !== control.defaultValue;
}

/** Returns whether that changed the control. @param {Control} control @param {string} value */
function enter(control, value) {
  if (control instanceof HTMLInputElement && control.type === "radio") {
    if (control.checked || control.value !== value) return false;
    control.checked = true;
  } else if (control.value === value) return false;
  else control.value = value;
  return true;
}
