/** A request that was not carried out, or (`outcome_unknown`) may not have been. */
export class Refusal extends Error {
  /** @param {string} code @param {string} detail @param {number | null} [retryAfter] seconds
   * @param {import("./shapes.js").Problem["ban"]} [ban] if the reason is one */
  constructor(code, detail, retryAfter = null, ban = null) {
    super(`${code}: ${detail}`);
    this.name = "Refusal";
    this.code = code;
    this.detail = detail;
    this.retryAfter = retryAfter;
    this.ban = ban;
  }
}

/** The server could not be reached, or did not answer. A command may have been applied. */
export class ConnectionError extends Error {
  name = "ConnectionError";
}

/** Something else answers at the URL, and Fivefold never has. It is not tried again. */
export class WrongServer extends ConnectionError {}

/** A finished game failed its check. `findings` say where. */
export class UnfairGame extends Error {
  /** @param {string} game @param {import("./check.js").Fault[]} findings */
  constructor(game, findings) {
    const places = findings.map(({ check, version }) => `${check} at version ${version}`);
    super(`Game ${game} failed its check: ${places.join(", ")}.`);
    this.name = "UnfairGame";
    this.game = game;
    this.findings = findings;
  }
}

/** A game has an event that this client does not know, so it cannot tell whether it was fair. */
export class UncheckedGame extends Error {
  /** @param {string} game @param {number} version */
  constructor(game, version) {
    super(
      `Cannot tell whether game ${game} was fair: this client does not know the event at version ${version}. Upgrade it.`,
    );
    this.name = "UncheckedGame";
    this.game = game;
    this.version = version;
  }
}
