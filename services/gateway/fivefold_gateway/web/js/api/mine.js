/** The signed-in player's active games and inbox, kept up to date. */

import { watchMe } from "./link.js";
import { me, onSession } from "./session.js";

/** @type {Map<string, Api.Game>} */
const games = new Map();
let unread = 0;
const changes = new EventTarget();

export const unreadCount = () => unread;

export const activeGames = () =>
  [...games.values()].sort((a, b) => b.created_at.localeCompare(a.created_at));

/** @param {Api.Game} game */
export function waitsForMe(game) {
  const id = me()?.id;
  if (game.status !== "challenged") return game.turn !== null && game.turn.player === id;
  return game.seats.some((seat) => seat.player === id && !seat.accepted);
}

/** @param {(change: Api.MeChange) => void} listener @param {AbortSignal} [signal] */
export function onMine(listener, signal) {
  const pass = (/** @type {Event} */ event) => listener(/** @type {CustomEvent} */ (event).detail);
  changes.addEventListener("change", pass, { signal });
}

export function followMine() {
  onSession((before) => {
    if (before?.player.id === me()?.id) return;
    apply({ type: "snapshot", games: [], inbox: { items: [], next: null, unread: 0 } });
  });
  watchMe(apply);
}

/** @param {Api.MeChange} change */
function apply(change) {
  if (change.type === "snapshot") {
    games.clear();
    for (const game of change.games) games.set(game.id, game);
  }
  if (change.type !== "game") unread = change.inbox.unread;
  else if (["finished", "declined"].includes(change.game.status)) games.delete(change.game.id);
  else games.set(change.game.id, change.game);
  changes.dispatchEvent(new CustomEvent("change", { detail: change }));
}
