"""Folders for `--site`."""

import json

SETTINGS = """
name = "Kości & <b>Co</b>"
reserved_names = ["Dice Master", "Agent 47"]

[links]
terms = "https://example.com/terms"
privacy = "https://example.com/privacy"
contact = "help@example.com"
"""
NAME = "Kości & <b>Co</b>"
LOGO = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 30 10">
<style>rect { fill: teal }</style><rect width="30" height="10"/>
<script>document.documentElement.id = "ran"</script></svg>"""
POLISH = {
    "home.title": "Twój rzut w {site} <img src=x>",
    "label.full_house": "Ful",
    "rules.boxes": {
        "one": "{count} pole",
        "few": "{count} pola",
        "many": "{count} pól",
        "other": "{count} pola",
    },
    "mail.reset.subject": "Twoje hasło\nw {site}",
    "mail.reminder.subject": {
        "one": "Czeka gra",
        "few": "Czekają {count} gry",
        "many": "Czeka {count} gier",
        "other": "Czeka {count} gry",
    },
}
WHOLE = {
    "site.toml": SETTINGS,
    "logo.svg": LOGO,
    "style.css": ":root { --linen: rgb(1, 2, 3); }",
    "languages/pl.json": POLISH,
    "languages/ar.json": {"home.title": "دورك."},
    "languages/en.json": {"footer.motto": "Roll with {site}."},
    "languages/bg.json": {"label.full_house": "Пълна къща"},
    "notes.txt": "private",
    "languages/notes.txt": "private",
}


def write(folder, files):
    for name, content in ({"site.toml": ""} | files).items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
    return folder
