/** Each webhook and the mail server, with their latest tries and what has failed. */

import { h } from "../parts/dom.js";
import { actionButton, notify } from "../parts/notices.js";
import { moment, t } from "../text/language.js";
import { get, may, post } from "./admin.js";
import { actButton } from "./ask.js";
import { sheet } from "./sheet.js";
import { say } from "./texts.js";

const TEST_LOOKS = 40;
const LOOK_MS = 500;

/** @param {import("../navigation.js").Visit} visit */
export async function deliveriesPage(visit) {
  const { signal, redraw } = visit;
  /** @param {string} path @returns {import("./ask.js").Deed} */
  const act = (path) => (reason) => post(`webhooks/${path}`, { reason });

  /** The server only queues a test, so its outcome is looked for among the tries. @param {string} id */
  async function sendTest(id) {
    /** @returns {Promise<Api.Schemas["Delivery"][]>} */
    const tries = async () => (await get(`webhooks/${id}/deliveries`, signal)).recent;
    const earlier = new Set((await tries()).map((one) => one.id));
    await post(`webhooks/${id}/test`, {});
    notify(say("test_sending"));
    let test;
    for (let looks = 0; !test && looks < TEST_LOOKS; looks++) {
      await new Promise((resume) => setTimeout(resume, LOOK_MS));
      test = (await tries()).find((one) => one.type === "Test" && !earlier.has(one.id));
    }
    if (test?.failure) notify(say("test_failed", { failure: test.failure }), { fault: true });
    else notify(say(test ? "test_delivered" : "test_waits"), { fault: !test });
    redraw();
  }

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
          url && !paused && actionButton(say("send_test"), () => sendTest(id), { "data-key": id }),
          (asked || waiting + failed > 0) &&
            actButton("retry", url ?? say("mail"), act(`${id}/retry`), visit),
          url && actButton("remove_webhook", url, act(`${id}/remove`), visit),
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
        may("admin") && actButton("resume", "", act("resume"), visit),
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
