/** Keeps a tournament up to date, and finds a player's game in it. */

import { api, follow } from "../api/client.js";
import { inTurn } from "../parts/in-turn.js";
import { complain } from "../parts/notices.js";
import { me } from "../state/session.js";

/** No event tells of a void or a new name. */
const POLL_MS = 15_000;
const REST_MS_PER_PLAYER = 3;

/** @param {Api.Tournament} first @param {(latest: Api.Tournament) => void} show @param {AbortSignal} signal */
export function followTournament(first, show, signal) {
  const look = inTurn(async () => {
    const latest = await api(signal).tournament(first.id);
    show(latest);
    await new Promise((resume) => setTimeout(resume, latest.entrants * REST_MS_PER_PLAYER));
  });
  const lookAgain = () => look().catch(complain);
  follow(api(signal).watchTournament(first.id, { after: first.version }), lookAgain);
  const poll = setInterval(lookAgain, POLL_MS);
  signal.addEventListener("abort", () => clearInterval(poll));
}

/** The one that is in play. @param {Api.Tournament} tournament */
export const myGame = ({ status, rounds }) =>
  status === "playing"
    ? rounds.at(-1)?.find(({ players, decided }) => !decided && players.includes(me()?.id ?? ""))
        ?.game
    : undefined;

/** @param {Api.Tournament} tournament */
export const isOver = ({ status }) => status === "finished" || status === "cancelled";
