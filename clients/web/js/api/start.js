/** Ways into a game. A visitor becomes a guest on the way, unless `asPlayer` has them sign in. */

import { keepCommitment } from "../fair/receipts.js";
import { activeGames } from "../state/mine.js";
import { me, setSession } from "../state/session.js";
import { recall, remember } from "../storage.js";
import { t } from "../text/language.js";
import { isErased, playerName } from "../text/wording.js";
import { api, Fault, once, Refusal, refusedWith, serverNow } from "./client.js";

const SHORTEST_USUAL_LIFE = 300;
const SHORT_CLOCK_SECONDS = 300;

/**
 * For how many seconds an offer stands unless its maker chooses. The maker throws first, so a timed
 * offer that outlasts their attention hands its taker a win.
 * @param {Api.Terms} terms
 */
export const usualLife = ({ turn_seconds }) =>
  turn_seconds && Math.max(turn_seconds, SHORTEST_USUAL_LIFE);

/** Such an offer is withdrawn when its maker leaves the site. @param {Api.Terms} terms */
export const hasShortClock = ({ turn_seconds }) =>
  turn_seconds !== null && turn_seconds <= SHORT_CLOCK_SECONDS;

/** @param {Api.Offer} offer @param {string[]} opponents @param {AbortSignal} signal */
export const startGame = (offer, opponents, signal) =>
  sitDown(() =>
    opponents.length
      ? api(signal).challenge(offer.rules, opponents, termsOf(offer)).catch(blameOne(opponents))
      : api(signal).start(offer.rules, { practice: offer.practice, private: offer.private }),
  );

/** @param {Api.Game} game @param {AbortSignal} signal */
export const rematch = (game, signal) =>
  sitDown(() =>
    api(signal)
      .rematch(game.id, { expiresIn: usualLife(game) })
      .catch(blameOne(game.seats.map(({ player }) => player))),
  );

/** @param {string} id @param {AbortSignal} signal */
export const acceptChallenge = (id, signal) => sitDown(() => api(signal).accept(id));

/** Words a refusal that names one of these players by their id. @param {string[]} players */
const blameOne = (players) => async (/** @type {unknown} */ error) => {
  const id = error instanceof Refusal && players.find((one) => error.detail.includes(one));
  if (!id || !refusedWith(error, "blocked", "not_found")) throw error;
  /** @type {Api.Player} */
  const player = await once.request("GET", `/v1/players/${id}`);
  if (refusedWith(error, "blocked"))
    throw new Fault(t("error.blocked_by", { name: playerName(player) }));
  throw new Fault(t(isErased(player.name) ? "error.opponent_erased" : "error.opponent_banned"));
};

/** @param {string} id @param {AbortSignal} signal */
export const acceptInvitation = (id, signal) => sitDown(() => api(signal).acceptInvitation(id));

/** @param {Api.Offer} offer @param {string} key @param {AbortSignal} signal @param {() => void} onDelay */
export async function invite(offer, key, signal, onDelay) {
  await bePlayer();
  const link = await api(signal, onDelay).invite(offer.rules, { ...termsOf(offer), key });
  noteOffer(link);
  return link;
}

/**
 * False if someone accepted it first.
 * @param {string} id @param {AbortSignal} signal @param {() => void} onDelay
 */
export async function withdrawInvitation(id, signal, onDelay) {
  try {
    await api(signal, onDelay).withdrawInvitation(id);
  } catch (error) {
    if (refusedWith(error, "not_challenged")) return false;
    if (!refusedWith(error, "not_found")) throw error;
  }
  return true;
}

/** For when the page closes. The server waits a moment, so a reload or another tab keeps offers. */
export async function withdrawIfLeaving() {
  if (me() && hasShortOffers()) await once.goAway().catch(() => {});
}

export const hasShortOffers = () =>
  activeGames().some((game) => game.status === "challenged" && hasShortClock(game)) ||
  Number(recall("short-offers-until")) > serverNow();

/** @param {Api.Terms & {expires_at?: string | null}} offer */
function noteOffer(offer) {
  if (!hasShortClock(offer) || !offer.expires_at) return;
  const until = Math.max(Date.parse(offer.expires_at), Number(recall("short-offers-until")));
  remember("short-offers-until", until);
}

/** @param {Api.Offer} offer */
const termsOf = (offer) => ({
  practice: offer.practice,
  turnSeconds: offer.turn_seconds,
  expiresIn: offer.expires_in,
  autoClaim: offer.auto_claim || undefined,
  private: offer.private,
  rated: !offer.friendly,
});

/** @param {() => Promise<Api.Game>} join */
async function sitDown(join) {
  await bePlayer();
  const game = await join();
  keepCommitment(game.id, game.commitment);
  noteOffer(game);
  return game;
}

export async function bePlayer() {
  if (!me()) setSession(await once.request("POST", "/v1/guests"));
}
