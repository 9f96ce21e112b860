import { connection, onConnection } from "../state/connection.js";
import { t } from "../text/language.js";
import { h } from "./dom.js";

/** Says "Live" only while that is true.
 * @param {AbortSignal} signal @param {import("./dom.js").Attributes} [attributes] */
export function liveMark(signal, attributes) {
  const mark = h("span", attributes);
  const show = () => {
    mark.className = connection() === "live" ? "live" : "live lost";
    mark.textContent = t(`link.${connection()}`);
  };
  onConnection(show, signal);
  show();
  return mark;
}
