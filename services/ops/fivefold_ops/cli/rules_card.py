"""A rule set's card in words, so that its author can check it."""

from collections.abc import Iterator

from fivefold.api.rule_sets import BoxRule, Rules
from fivefold_ops.io import output


def lines(rules: Rules) -> Iterator[object]:
    throws = output.counted(rules.throws, "throw")
    retired = " It is retired." if rules.retired else ""
    yield f"{' / '.join(rules.names.values())} ({rules.id}), with {throws} a turn.{retired}"
    rows = (
        (
            box.id,
            " / ".join(box.names[one] for one in rules.names if one in box.names) or box.name,
            _needs(box),
            _scores(box),
            f"{' '.join(map(str, box.example.dice))} = {box.example.points}",
        )
        for box in rules.card
    )
    yield output.table(("box", "name", "needs", "scores", "example"), rows)
    if rules.upper_bonus:
        yield f"Upper bonus: {rules.upper_bonus} when the upper boxes reach {rules.upper_target}."
    if rules.extra_bonus:
        where = "any box" if rules.extra_bonus_for_zero else "a box that they score in"
        yield (
            f"Extra bonus: {rules.extra_bonus} for five alike in {where},"
            f" once {rules.five_box} holds points."
        )
    if rules.joker:
        yield f"Five alike are a forced joker once {rules.five_box} is filled."
    for language in rules.names:
        if unnamed := [box.id for box in rules.card if language not in box.names]:
            yield f"These boxes have no name in `{language}`: {', '.join(unnamed)}."


def _needs(box: BoxRule) -> str:
    if box.face:
        return f"a {box.face}"
    if box.alike:
        needs = f"{' and '.join(map(str, box.alike))} alike"
    elif box.run:
        needs = f"{box.run} in a row"
    elif box.faces:
        needs = "-".join(map(str, box.faces))
    else:
        return "any dice"
    return f"{needs}, or 5 alike" if box.five_alike else needs


def _scores(box: BoxRule) -> str:
    matched = f"the {box.face}s" if box.face else "those dice"
    words: dict[object, str] = {"matched": matched, "all": "all dice"}
    scores = words.get(box.points, str(box.points))
    return f"{scores} + {box.plus}" if box.plus else scores
