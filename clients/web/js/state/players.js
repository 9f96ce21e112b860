/** The names that the page shows, kept up to date. */

import { isAdmitted } from "../api/access.js";
import { api, follow, read } from "../api/client.js";
import { onConnection } from "./connection.js";
import { me, onSession, setSession, token } from "./session.js";
import { Topic } from "./topic.js";

const IDS_PER_REQUEST = 50;

/** @type {Map<string, Api.Player>} */
const players = new Map();
/** @type {Topic<Api.Player>} */
const renamings = new Topic();

/** Hears of the players whom this page has shown. */
export const onRenamed = renamings.on;

/** @param {string} id @returns {Api.Player} */
export const playerWith = (id) => players.get(id) ?? { id, name: id, guest: false, bot: false };

/** The page shows this player. @param {Api.Player} player */
export function notePlayer(player) {
  if (!players.has(player.id) && player.name !== player.id) players.set(player.id, player);
}

/** For a new page. */
export const forgetPlayers = () => players.clear();

/** Learns who sits at these games. @param {Api.Game[]} games @param {AbortSignal} [signal] */
export async function meetPlayers(games, signal) {
  const seated = new Set(games.flatMap((game) => game.seats.map((seat) => seat.player)));
  const unknown = [...seated].filter((id) => !players.has(id));
  for (const player of await readPlayers(unknown, signal)) notePlayer(player);
}

export function followNames() {
  /** @type {AbortController | undefined} */
  let following;
  function keepUp() {
    if (!isAdmitted()) {
      following?.abort();
      following = undefined;
    } else if (!following) {
      following = new AbortController();
      follow(api(following.signal).watchNames(), rename);
    }
  }
  onSession(keepUp);
  keepUp();
  onConnection(async (state) => {
    if (state !== "live" || !isAdmitted()) return;
    const ids = new Set([...players.keys(), me()?.id ?? ""].filter(Boolean));
    for (const player of await readPlayers([...ids]).catch(() => [])) rename(player);
  });
}

/** @param {Api.Player} player */
export function rename({ id, name, guest, bot }) {
  const [player, shown, held] = [{ id, name, guest, bot }, players.get(id), token()];
  if (shown) players.set(id, player);
  if (held && id === me()?.id && name !== me()?.name) setSession({ token: held, player });
  if (shown && shown.name !== name) renamings.tell(player);
}

/** @param {string[]} ids @param {AbortSignal} [signal] */
async function readPlayers(ids, signal) {
  /** @type {Api.Player[]} */
  const found = [];
  for (let start = 0; start < ids.length; start += IDS_PER_REQUEST) {
    const some = ids.slice(start, start + IDS_PER_REQUEST);
    found.push(...(await read(`/v1/players?ids=${some}&limit=${IDS_PER_REQUEST}`, signal)).items);
  }
  return found;
}
