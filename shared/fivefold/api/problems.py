"""Refusals, and their form on the wire (RFC 9457)."""

from http import HTTPStatus
from typing import Annotated

from msgspec import Struct
from msgspec.structs import replace

from fivefold.api import fields
from fivefold.api.fields import doc

_CODES = {
    400: "invalid_request self_challenge captcha_failed",
    401: "unauthenticated",
    403: "not_a_player not_practice blocked forbidden",
    404: "not_found",
    405: "method_not_allowed",
    409: "not_your_turn not_playing not_challenged not_finished roll_first no_throws_left"
    " all_held too_many_holds card_full box_filled box_not_allowed cross_off_unconfirmed"
    " too_many_challenges too_early version_conflict name_taken email_taken"
    " not_open tournament_full too_few_players rules_retired",
    410: "history_rewound",
    413: "too_large",
    422: "idempotency_key_reused",
    429: "rate_limited walked_out",
    500: "internal",
    503: "unavailable",
    504: "outcome_unknown",
}
STATUS = {code: status for status, codes in _CODES.items() for code in codes.split()}


class Ban(Struct):
    reason: fields.Reason
    until: fields.Until | None


class Problem(Struct, omit_defaults=True):
    """Why a request was refused. Programs go by `code`; `detail` says what to do."""

    type: Annotated[str, doc("Always `about:blank`.")]
    title: Annotated[str, doc("The HTTP status in words.")]
    status: Annotated[int, doc("The HTTP status.")]
    code: Annotated[str, doc("What programs go by. Later releases may add codes.")]
    detail: Annotated[str, doc("What happened and what to do, for a person to read.")]
    retry_after: Annotated[int | None, doc("Seconds to wait before trying again.")] = None
    ban: Annotated[Ban | None, doc("Why the account is banned, and until when.")] = None


class Refusal(Exception):
    """A request that was not carried out, or (`outcome_unknown`) may not have been."""

    def __init__(self, code: str, detail: str, retry_after: int | None = None) -> None:
        super().__init__(code, detail, retry_after)
        self.code = code
        self.detail = detail
        self.retry_after = retry_after

    def __str__(self) -> str:
        return f"{self.code}: {self.detail}"

    def problem(self) -> Problem:
        status = HTTPStatus(STATUS[self.code])
        wait = self.retry_after or (1 if status == HTTPStatus.SERVICE_UNAVAILABLE else None)
        return Problem("about:blank", status.phrase, status.value, self.code, self.detail, wait)


class Banned(Refusal):
    """It has the code that a banned player has always got, and says why and for how long."""

    def __init__(self, code: str, ban: Ban) -> None:
        until = f" until {ban.until}" if ban.until else ""
        reason = f" The reason: {ban.reason}" if ban.reason else " Ask the site's operator."
        super().__init__(code, f"This account is banned{until}.{reason}")
        self.ban = ban

    def problem(self) -> Problem:
        return replace(super().problem(), ban=self.ban)


def no_such(thing: str) -> Refusal:
    return Refusal("not_found", f"There is no such {thing}. Check the id.")


def invalid(field: str, fault: str) -> Refusal:
    return Refusal("invalid_request", f"`{field}` {fault}.")
