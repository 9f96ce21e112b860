/** Why a mailed link no longer works. The API has one code for every cause, so its words tell. */

import { Refusal } from "../api/client.js";
import { t } from "./language.js";

/** Empty unless it was the link that was refused. @param {unknown} error */
export function whyLinkIsDead(error) {
  if (!(error instanceof Refusal && error.detail.startsWith("`code`"))) return "";
  if (error.detail.includes("banned")) return t("error.banned");
  if (error.detail.includes("password")) return t("dead_link.password");
  return t(error.detail.includes("expired") ? "dead_link.expired" : "dead_link.replaced");
}
