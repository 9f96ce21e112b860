/** What this browser remembers. Where storage is refused or full, it lasts until the tab closes. */

const PREFIX = "fivefold.";
/** @type {Map<string, string | null>} */
const unsaved = new Map();

/** @param {string} name @returns {unknown} */
export function recall(name) {
  try {
    const text = unsaved.has(name) ? unsaved.get(name) : localStorage.getItem(PREFIX + name);
    return JSON.parse(text ?? "null");
  } catch {
    return null;
  }
}

/** @param {string} name @param {unknown} value null forgets */
export function remember(name, value) {
  const text = value === null ? null : JSON.stringify(value);
  try {
    if (text === null) localStorage.removeItem(PREFIX + name);
    else localStorage.setItem(PREFIX + name, text);
    unsaved.delete(name);
  } catch {
    unsaved.set(name, text);
  }
}

/** @param {string} name @param {() => void} listener */
export function onOtherTab(name, listener) {
  addEventListener("storage", ({ key }) => {
    if (key === null || key === PREFIX + name) listener();
  });
}
