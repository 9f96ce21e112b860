"""Reads rule sets from files."""

from collections.abc import Iterable, Mapping

import msgspec

from fivefold.api.choices import with_choices
from fivefold.api.rule_sets import Rules
from fivefold.api.views import Page
from fivefold.rules import RULES, RulesError, RuleSet, from_toml
from fivefold_ops.errors import CannotRun
from fivefold_ops.io import files
from fivefold_ops.io.text_file import Unreadable, text_of

_MOST_CHARACTERS = 2**20


def read_text(name: str) -> str:
    with files.reading(name) as file:
        try:
            return text_of(file, _MOST_CHARACTERS)
        except Unreadable as error:
            raise CannotRun(f"Cannot read {name}: found {error}.") from None


def described(name: str, text: str, known: Mapping[str, RuleSet]) -> RuleSet:
    try:
        return from_toml(text, known)
    except RulesError as error:
        raise CannotRun(f"{name}: {error}") from None


def with_shipped(names: Iterable[str]) -> dict[str, RuleSet]:
    """The shipped sets and those of the files, which are TOML or what the API says of rules."""
    known = dict(RULES)
    for name in names:
        text = read_text(name)
        found = _served(name, text) if text.lstrip()[:1] == "{" else [described(name, text, known)]
        for rules in found:
            if not known.setdefault(rules.id, rules).scores_like(rules):
                raise CannotRun(f"{name}: `id` is {rules.id}, which another description has.")
    return known


def _served(name: str, text: str) -> list[RuleSet]:
    try:
        served = msgspec.json.decode(text)
        page = msgspec.convert(served if "items" in served else {"items": [served]}, Page[Rules])
        return [one.rule_set() for one in page.items]
    except (msgspec.DecodeError, RecursionError, RulesError) as error:
        fault = with_choices(error, Page[Rules])
        raise CannotRun(f"{name} is neither TOML nor what GET /v1/rules gives: {fault}") from None
