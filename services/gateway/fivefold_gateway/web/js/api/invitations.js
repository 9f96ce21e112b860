/** Links that anyone can accept, after they are made. */

import { insist, refusedWith, request } from "./http.js";

/**
 * One attempt. Null once it is withdrawn or has expired.
 * @param {string} id @returns {Promise<Api.Invitation | null>}
 */
export async function findInvitation(id) {
  try {
    return await request("GET", `/v1/invitations/${id}`);
  } catch (error) {
    if (refusedWith(error, "not_found")) return null;
    throw error;
  }
}

/**
 * False if someone accepted it first.
 * @param {string} id @param {AbortSignal} signal @param {() => void} onDelay
 */
export async function withdrawInvitation(id, signal, onDelay) {
  try {
    await insist(() => request("DELETE", `/v1/invitations/${id}`), signal, onDelay);
  } catch (error) {
    if (refusedWith(error, "not_challenged")) return false;
    if (!refusedWith(error, "not_found")) throw error;
  }
  return true;
}
