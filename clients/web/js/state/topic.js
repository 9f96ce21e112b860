/** Something that pages listen to, each until its signal is given. @template T */
export class Topic {
  /** @type {Set<(news: T) => void>} */
  #listeners = new Set();

  /** @type {(listener: (news: T) => void, signal?: AbortSignal) => void} */
  on = (listener, signal) => {
    if (signal?.aborted) return;
    this.#listeners.add(listener);
    signal?.addEventListener("abort", () => this.#listeners.delete(listener));
  };

  /** @param {T} news */
  tell(news) {
    for (const listener of [...this.#listeners]) listener(news);
  }
}
