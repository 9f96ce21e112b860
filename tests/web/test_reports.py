"""The Report form, and the console's queue."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.support.operators import Operator
from tests.support.players import ok
from tests.web.tab import PHONE

WORDS = "<img src=x onerror=alert(1)>\n" + "Ш" * 80


def fits(tab):
    return tab.page.evaluate(
        "[document.documentElement, ...document.querySelectorAll('dialog')]"
        ".every(one => one.scrollWidth <= Math.min(one.clientWidth, 360))"
    )


@pytest.mark.slow
def test_a_report_survives_slips_and_reaches_the_queue_once(site, open_tab, guest):
    ann, bob, cat = guest(), guest().register("<b>" + "W" * 29), guest()
    game = ann.challenge(bob, cat)
    for verb in ("accept", "forfeit"):
        for player in (bob, cat):
            player.do(verb, game)
    tab, other = (open_tab(f"/#/game/{game['id']}", ann, **PHONE) for _ in range(2))
    words, send = tab.field("What happened? (optional)"), tab.button("Send the report")

    tab.button("Report").dblclick()
    words.fill("x" * 1001)
    for fault, choice in (("Choose the player.", bob.name), ("Choose what is wrong.", "Cheating")):
        send.click()
        tab.sees(fault)
        tab.field(choice).check()
    send.click()
    tab.sees("Your text has 1,001 characters.")
    words.fill(WORDS)
    tab.page.keyboard.press("Escape")
    tab.button("Report").click()
    tab.page.context.set_offline(True)
    send.click()
    expect(tab.page.get_by_role("dialog")).to_contain_text("The server cannot be reached.")
    assert (tab.violations(), fits(tab)) == ([], True)
    tab.page.context.set_offline(False)
    send.dblclick()
    tab.sees("The moderators have your report.")
    other.button("Report").click()
    for choice in (bob.name, "Cheating"):
        other.field(choice).check()
    other.button("Send the report").click()
    other.sees("The moderators have your report.")

    visitor = open_tab(f"/#/player/{bob.id}", locale="bg-BG", **PHONE)
    visitor.button("Подай сигнал").click()
    visitor.field("Обидно име").check()
    assert fits(visitor)
    visitor.button("Изпрати сигнала").click()
    visitor.sees("Модераторите получиха сигнала ти.")
    ok(ann.send_command("/v1/reports", player=cat.id, kind="other"))
    other.visit(f"/#/player/{ann.id}").sees("Recent games")
    expect(other.button("Report")).to_have_count(0)

    with closing(Operator(site.url, site.store, "moderator")) as operator:
        tab.visit("/console#/reports").field("Operator's token").fill(operator.token)
    tab.button("Sign in").click()
    bobs, cats = (
        tab.page.locator(f"section:has(h2 a[href='#/player/{one.id}'])") for one in (bob, cat)
    )
    expect(bobs.locator("li strong")).to_have_text(["An offensive name", "Cheating"])
    assert bobs.locator(".as-typed").inner_text() == WORDS
    expect(bobs.get_by_role("link", name="The game")).to_have_attribute(
        "href", f"#/game/{game['id']}"
    )
    assert (tab.violations(), fits(tab)) == ([], True)
    for group, label in ((bobs, "Close all"), (cats, "Close the report")):
        group.get_by_role("button", name=label, exact=True).click()
        tab.field("Reason").fill("Looked into it")
        tab.confirm(label)
        expect(group).to_have_count(0)
