/** Draws the page for the address. The site and the console each have one of these. */

import { isAbort, Refusal } from "./api/client.js";
import { here, keepPlace, keptPlace } from "./navigation.js";
import { diceRow } from "./parts/dice.js";
import { fill, h, slot } from "./parts/dom.js";
import { keepEntries } from "./parts/entries.js";
import { isExpected } from "./parts/notices.js";
import { guardPresses } from "./parts/presses.js";
import { forgetPlayers } from "./state/players.js";
import { t } from "./text/language.js";
import { explain } from "./text/wording.js";

/** @typedef {(visit: import("./navigation.js").Visit) => HTMLElement | Promise<HTMLElement>} Page */

const SLOW_MS = 300;

export class Router {
  #pageNamed;
  #drawFrame;
  #retitle;
  #visiting = new AbortController();
  /** @type {(() => void) | undefined} */
  #putBack;

  /**
   * @param {(name: string) => Page | undefined} pageNamed
   * @param {() => void} drawFrame @param {() => void} retitle
   */
  constructor(pageNamed, drawFrame, retitle) {
    this.#pageNamed = pageNamed;
    this.#drawFrame = drawFrame;
    this.#retitle = retitle;
  }

  /** @param {{arriving: boolean}} how `arriving` moves the focus to the heading */
  start(how) {
    addEventListener("hashchange", this.drawAfresh);
    addEventListener("click", keepScroll, true);
    addEventListener("scrollend", keepScroll);
    history.scrollRestoration = "manual";
    guardPresses();
    this.#draw(how);
  }

  redraw = () => {
    keepScroll();
    this.#draw({ arriving: false });
  };

  /** Carries nothing over from the page before, whose fields may share ids with the new one's. */
  drawAfresh = () => this.#draw({ arriving: true });

  /** @param {{arriving: boolean}} how */
  async #draw({ arriving }) {
    this.#visiting.abort();
    this.#visiting = new AbortController();
    const { signal } = this.#visiting;
    const { name, id, query } = here();
    const main = slot("page");
    // Until the new page stands, the main part may hold only the word "Loading".
    if (arriving) this.#putBack = () => {};
    else this.#putBack ??= keepEntries(main);
    forgetPlayers();
    this.#drawFrame();
    // The page that was left no longer works, so it takes no more clicks.
    main.inert = true;
    const slow = setTimeout(
      () => signal.aborted || fill(main, h("p", { class: "empty" }, t("loading"))),
      SLOW_MS,
    );
    let content;
    try {
      const page = this.#pageNamed(name);
      // Ids go into API paths as they are.
      if (!page || !/^([\w-][\w.-]*)?$/.test(id)) throw new Refusal("not_found", name);
      content = await page({ id, query, signal, retitle: this.#retitle, redraw: this.redraw });
    } catch (error) {
      if (!isAbort(error) && !isExpected(error)) reportError(error);
      content = faultPage(error);
    }
    clearTimeout(slow);
    if (signal.aborted) return;
    main.inert = false;
    fill(main, content);
    const heading = main.querySelector("h1");
    this.#retitle();
    heading?.setAttribute("tabindex", "-1");
    this.#putBack?.();
    this.#putBack = undefined;
    if (arriving) heading?.focus({ preventScroll: true });
    scrollTo(0, keptPlace("scroll"));
  }
}

const keepScroll = () => slot("page").inert || keepPlace("scroll", Math.round(scrollY));

/** @param {unknown} error */
const faultPage = (error) =>
  h(
    "div",
    { class: "empty" },
    diceRow([1, 2, 4, 5, 6]),
    h("h1", {}, t("fault.title")),
    h("p", {}, explain(error)),
    h("a", { class: "button", href: "#/" }, t("fault.home")),
  );
