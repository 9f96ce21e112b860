/** The signed-in player's active games and inbox, kept up to date. */

import { isAdmitted } from "../api/access.js";
import { api, follow } from "../api/client.js";
import { me, onSession, token } from "./session.js";
import { Topic } from "./topic.js";

const ENDED_KEPT = 20;

/** @type {Map<string, Api.Game>} */
const games = new Map();
/** @type {Api.Game[]} */
let ended = [];
let unread = 0;
/** @type {Topic<Api.MeChange>} */
const changes = new Topic();
let following = new AbortController();

export const unreadCount = () => unread;

/** @param {{status: string}} game */
export const isOpen = ({ status }) => ["challenged", "playing"].includes(status);

export const activeGames = () =>
  [...games.values()].sort((a, b) => b.created_at.localeCompare(a.created_at));

/** The latest that ended while this tab was open, which the server's lists may not have yet. */
export const justEnded = () => ended;

/** @param {Api.Game} game */
export function waitsForMe(game) {
  const id = me()?.id;
  if (game.status !== "challenged") return game.turn !== null && game.turn.player === id;
  return game.seats.some((seat) => seat.player === id && !seat.accepted);
}

export const onMine = changes.on;

export function followMine() {
  onSession((before) => {
    if (before?.player.id !== me()?.id)
      apply({ type: "snapshot", games: [], inbox: { items: [], next: null, unread: 0 } });
    if ((before?.token ?? null) !== token() || before?.player.guest !== me()?.guest) restart();
  });
  restart();
}

function restart() {
  following.abort();
  following = new AbortController();
  if (me() && isAdmitted()) follow(api(following.signal).watchMe(), apply);
}

/** @param {Api.MeChange} change */
function apply(change) {
  if (change.type === "snapshot") {
    games.clear();
    ended = [];
    for (const game of change.games) games.set(game.id, game);
  }
  if (change.type !== "game") unread = change.inbox.unread;
  else if (isOpen(change.game)) games.set(change.game.id, change.game);
  else {
    games.delete(change.game.id);
    ended = [...ended, change.game].slice(-ENDED_KEPT);
  }
  changes.tell(change);
}
