"""A running site with a folder of its own."""

import re

import pytest

from tests.support.mailbox import text_of
from tests.support.players import PASSWORD, ok, refused
from tests.support.processes import fivefold
from tests.support.site_folders import LOGO, NAME, WHOLE, write


def test_without_a_folder_the_site_is_fivefold(visitor):
    site = visitor.read("/v1/site")
    assert (site["name"], site["links"], site["languages"]) == ("Fivefold", {}, ["en", "bg"])
    assert "<title>Fivefold</title>" in visitor.get("/").text
    assert "/static/site/" not in visitor.get("/").text


def test_the_folder_reaches_the_api_the_pages_the_names_and_the_mail(
    new_site, guest, mailbox, tmp_path
):
    site = new_site("--site", str(write(tmp_path, WHOLE)), *mailbox.flags)
    ann = guest(site.url).register()

    told = ann.read("/v1/site")
    assert (told["name"], told["languages"]) == (NAME, ["en", "bg", "ar", "pl"])
    assert told["links"]["contact"] == "mailto:help@example.com"
    for page in ("/", "/dashboard", "/console", "/docs"):
        html = ann.get(page).text
        assert "Kości &amp; &lt;b&gt;" in html
        assert "Fivefold" not in html
    assert ann.get("/static/site/logo.svg").text == LOGO
    for name in ("site/site.toml", "site/notes.txt", "languages/notes.txt", "site/%2e%2e/x"):
        assert refused(ann.get(f"/static/{name}")) == (404, "not_found")

    form = {"name": "Dice Master", "email": "bob@example.com", "password": PASSWORD}
    for reply in (
        guest(site.url).post("/v1/players", json=form),
        ann.put("/v1/me/name", json={"name": "Dice Master"}),
    ):
        assert "is reserved" in reply.json()["detail"]
    site.json("player", "rename", ann.id, "Dice Master", "--reason", "She is staff")

    ok(
        ann.post(
            "/v1/email-confirmations/confirm", json={"code": mailbox.code(ann.email, "confirm")}
        )
    )
    ok(ann.put("/v1/me/reminders", json={"language": "pl-PL"}))
    assert ann.read("/v1/me/export")["account"]["reminders"] == "pl"
    ok(ann.post("/v1/password-resets", json={"login": ann.email, "language": "pl"}))
    letter = mailbox.take(ann.email, "reset")
    assert letter["Subject"] == f"Twoje hasło w {NAME}"
    assert letter["From"].addresses[0].display_name == NAME
    assert text_of(letter).splitlines()[-4:] == [
        NAME,
        "Privacy policy: https://example.com/privacy",
        "Terms of use: https://example.com/terms",
        "Contact: help@example.com",
    ]
    html = text_of(letter, "html")
    assert f'<img src="{site.url}/static/site/logo.svg" alt="Kości &amp; &lt;b&gt;' in html
    assert "<b>" not in html
    assert re.findall('href="(.*?)"', html) == [
        re.search(r"http\S+", text_of(letter))[0],
        *("https://example.com/privacy", "https://example.com/terms", "mailto:help@example.com"),
    ]


@pytest.mark.slow
@pytest.mark.parametrize("service", ["up", "gateway", "delivery"])
def test_a_mistake_stops_the_start(service, tmp_path):
    folder = write(tmp_path / "site", {"site.toml": 'links.terms = "soon"'})
    port = () if service == "delivery" else ("--port", 0)
    done = fivefold(service, "--site", folder, "--data", tmp_path / "data", *port)
    assert done.returncode == 2
    assert f"{folder / 'site.toml'}: `links.terms` must be" in done.stderr
    assert not (tmp_path / "data").exists()


@pytest.mark.slow
def test_up_gives_the_folder_to_the_service_that_sends_reminders(run, guest, mailbox, tmp_path):
    flags = ("--delivery", "on", "--bots", "off", "--remind-after", 1, *mailbox.flags)
    site = run("up", "--site", write(tmp_path / "site", WHOLE), *flags)
    ann = guest(site.url).register()
    code = mailbox.code(ann.email, "confirm")
    ok(ann.post("/v1/email-confirmations/confirm", json={"code": code}))
    ok(ann.put("/v1/me/reminders", json={"language": "pl"}))
    guest(site.url).challenge(ann)
    assert mailbox.take(ann.email, "game")["Subject"] == "Czeka gra"
