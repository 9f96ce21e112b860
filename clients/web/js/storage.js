/** What this browser remembers. Where storage is refused or full, it lasts until the tab closes. */

const PREFIX = "fivefold.";

/** @param {"localStorage" | "sessionStorage"} area */
function memoryIn(area) {
  /** @type {Map<string, string | null>} */
  const unsaved = new Map();

  /** @param {string} name @returns {unknown} */
  function recall(name) {
    try {
      const text = unsaved.has(name) ? unsaved.get(name) : window[area].getItem(PREFIX + name);
      return JSON.parse(text ?? "null");
    } catch {
      return null;
    }
  }

  /** @param {string} name @param {unknown} value null forgets */
  function remember(name, value) {
    const text = value === null ? null : JSON.stringify(value);
    try {
      if (text === null) window[area].removeItem(PREFIX + name);
      else window[area].setItem(PREFIX + name, text);
      unsaved.delete(name);
    } catch {
      unsaved.set(name, text);
    }
  }
  return { recall, remember };
}

export const { recall, remember } = memoryIn("localStorage");
/** It outlasts a reload, but no other tab sees it. */
export const thisTab = memoryIn("sessionStorage");

/** @param {string} name @param {() => void} listener */
export function onOtherTab(name, listener) {
  addEventListener("storage", ({ key }) => {
    if (key === null || key === PREFIX + name) listener();
  });
}
