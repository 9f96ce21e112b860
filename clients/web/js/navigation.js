/** Where the visitor is: the part of the address after `#`. */

/**
 * @typedef {object} Visit what a page is given
 * @property {string} id the path's second part, such as a game's id
 * @property {URLSearchParams} query
 * @property {AbortSignal} signal aborted when the visitor leaves
 * @property {() => void} retitle for a page that has changed its own heading
 * @property {() => void} redraw
 */

export function here() {
  const [path = "", search] = location.hash.slice(1).split("?");
  const [, name = "", id = ""] = path.split("/");
  return { name, id, query: new URLSearchParams(search) };
}

/** @param {string} path @param {{replace?: boolean}} [options] */
export function go(path, { replace } = {}) {
  if (replace) location.replace(`#${path}`);
  else location.hash = path;
}

/** Keeps a page's settings in the address without drawing it again.
 * @param {Record<string, string>} settings */
export function noteInAddress(settings) {
  const [path] = location.hash.split("?");
  const query = new URLSearchParams(Object.entries(settings).filter(([, value]) => value));
  replace(history.state, query.size ? `${path}?${query}` : path);
}

/** Puts a path in place of an address with a secret, also in the history. @param {string} path */
export const hideInAddress = (path) => replace(null, `#${path}`);

/** What `keepPlace` noted on this page, before the visitor went on or reloaded.
 * @param {string} name @returns {number} */
export const keptPlace = (name) => history.state?.[name] ?? 0;

/** @param {string} name @param {number} value */
export function keepPlace(name, value) {
  if (keptPlace(name) !== value) replace({ ...history.state, [name]: value });
}

/** @param {unknown} state @param {string} [address] */
function replace(state, address) {
  try {
    history.replaceState(state, "", address);
  } catch {
    // Browsers allow only so many of these in a few seconds.
  }
}

/** Whether the page is one of those that lead into an account. */
export const atDoor = () =>
  ["sign-in", "register", "reset", "confirm", "enter"].includes(here().name);

/** A link to sign in or register that leads back to this page.
 * @param {"sign-in" | "register"} page */
export function entrance(page) {
  const next = atDoor() ? here().query.get("next") : location.hash.slice(1);
  return next ? `#/${page}?${new URLSearchParams({ next })}` : `#/${page}`;
}
