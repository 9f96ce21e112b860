/** Each webhook and the mail server, with their latest tries and what has failed. */

import { h } from "../parts/dom.js";
import { actionButton, notify } from "../parts/notices.js";
import { moment, t } from "../text/language.js";
import { get, may, post } from "./admin.js";
import { actButton } from "./ask.js";
import { sheet } from "./sheet.js";
import { say } from "./texts.js";

/** @param {import("../navigation.js").Visit} visit */
export async function deliveriesPage({ signal, redraw }) {
  /** @param {string} path */
  const act =
    (path) =>
    async (reason = "") => {
      await post(`webhooks/${path}`, { reason });
      notify(say("done"));
      redraw();
    };

  /** @param {Api.Schemas["Receiver"]} receiver */
  async function section({ id, url, events, waiting, failed, paused, disabled, held_seconds }) {
    /** @type {Api.Schemas["Deliveries"]} */
    const found = await get(`webhooks/${id}/deliveries`, signal);
    const until = moment(new Date(Date.now() + held_seconds * 1000).toISOString());
    const asked = disabled ? say("disabled") : held_seconds > 0 && say("held", { until });
    return h(
      "section",
      { class: "flow" },
      h("h2", {}, url ?? say("mail")),
      url && h("p", {}, h("code", {}, id), " ", events.join(", ")),
      h("p", {}, say("backlog", { waiting, failed })),
      asked && h("p", { class: "fault" }, asked),
      found.recent[0]?.failure && h("p", {}, h("strong", {}, found.recent[0].failure)),
      may("admin") &&
        h(
          "div",
          { class: "actions" },
          url &&
            !paused &&
            actionButton(say("send_test"), () => act(`${id}/test`)(), { "data-key": id }),
          (asked || waiting + failed > 0) && actButton("retry", act(`${id}/retry`), signal),
          url && actButton("remove_webhook", act(`${id}/remove`), signal),
        ),
      table(say("given_up"), found.failed),
      table(say("recent_tries"), found.recent),
    );
  }

  /** @type {Api.Page<Api.Schemas["Receiver"]>} */
  const { items } = await get("webhooks", signal);
  const title = [h("h1", {}, say("deliveries")), actionButton(t("watch.again"), redraw)];
  return h(
    "div",
    { class: "stack" },
    h("div", { class: "section-title" }, title),
    items.some((one) => one.paused) &&
      h(
        "div",
        { class: "flow" },
        h("p", { class: "fault" }, say("paused")),
        may("admin") && actButton("resume", act("resume"), signal),
      ),
    await Promise.all(items.map(section)),
  );
}

/** @param {string} title @param {Api.Schemas["Delivery"][]} deliveries */
function table(title, deliveries) {
  const headings = [say("time"), say("message"), say("try"), say("outcome")];
  const rows = deliveries.map(({ id, type, tried_at, tries, failure }) => [
    moment(tried_at),
    [type, " ", h("small", {}, id)],
    tries,
    failure ?? say("delivered"),
  ]);
  return (
    rows.length > 0 &&
    h("details", {}, h("summary", {}, `${title} (${rows.length})`), sheet(title, headings, rows))
  );
}
