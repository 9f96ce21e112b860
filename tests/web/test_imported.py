import pytest
from playwright.sync_api import expect

from tests.support.operators import Operator


@pytest.mark.slow
def test_an_imported_result_is_marked_has_no_replay_and_can_be_voided(new_site, open_tab, tmp_path):
    site = new_site()
    files = {
        "players": "name\nAnn",
        "results": "player,rules,score,finished\nAnn,general,200,2021-03-25",
    }
    for kind, text in files.items():
        (tmp_path / kind).write_text(text)
        site.json("import", kind, tmp_path / kind)
    site.settle()
    page = open_tab("/#/boards?rules=general&period=all-time", url=site.url).page
    row = page.locator("table.board tbody tr")
    expect(row.locator("th")).to_have_text("Ann imported")
    expect(row.locator(".score")).to_have_text("200")
    expect(row.locator(".score a")).to_have_count(0)
    row.get_by_role("link", name="Ann").click()
    expect(page.get_by_text("1 card is imported from another site")).to_be_visible()

    with Operator(site.url, site.store) as operator:
        [top] = operator.read("/v1/rankings/general/all-time")["items"]
    console = open_tab("/console#/find", url=site.url)
    console.field("Operator's token").fill(operator.token)
    console.button("Sign in").click()
    console.field("Player").fill(top["game"])
    console.button("Search").click()
    console.sees("This score of 200 for Ann is imported")
    console.button("Void the game").click()
    console.field("Reason").fill("Made up")
    console.confirm("Void the game")
    expect(console.button("Undo the void")).to_be_visible()
