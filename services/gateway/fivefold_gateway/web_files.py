"""Every file that a gateway gives out. Only these are served, so no path can lead elsewhere."""

import gzip
import re
from collections.abc import Mapping
from functools import cache, cached_property
from html import escape
from pathlib import Path

import msgspec

from fivefold.site.branding import Branding
from fivefold_gateway.tagged import Tagged

LOGO, _STYLE = "site/logo.svg", "site/style.css"

# In a checkout this is a link to `clients/web`.
_WEB = Path(__file__).parent / "web"
_BLANK = re.compile(r"\{\{(\w+)\}\}")


class File:
    def __init__(self, content: bytes) -> None:
        self.plain = Tagged.of(content)

    @cached_property
    def gzipped(self) -> Tagged | None:
        """None unless it saves a tenth. It is made on first need, so that a start is not slowed."""
        packed = gzip.compress(self.plain.content, 6, mtime=0)
        return Tagged.of(packed) if len(packed) < 0.9 * len(self.plain.content) else None


def web_files(branding: Branding) -> dict[str, File]:
    """Returns the web client as this site has it, by the paths below `/static/`."""
    blanks = _blanks(branding)
    contents = dict(_client())
    for name in contents:
        if name.endswith(".html"):
            contents[name] = _BLANK.sub(lambda at: blanks[at[1]], contents[name].decode()).encode()
    offered = branding.languages.values()
    for language in (branding.english, *offered):
        contents[f"languages/{language.code}.json"] = msgspec.json.encode(language.texts)
    contents["languages.json"] = msgspec.json.encode(
        [{"code": one.code, "name": one.name, "direction": one.direction} for one in offered]
    )
    contents |= {
        name: own for name, own in ((LOGO, branding.logo), (_STYLE, branding.style)) if own
    }
    return {name: File(content) for name, content in contents.items()}


def _blanks(branding: Branding) -> dict[str, str]:
    """Returns the markup for each `{{blank}}` in the HTML files."""
    notices = {branding.say(code, "site.needs_script"): code for code in branding.languages}
    return {
        "site": escape(branding.name),
        "description": escape(branding.say("", "site.description")),
        "logo": f"/static/{LOGO if branding.logo else 'images/icon.svg'}",
        "style": f'<link rel="stylesheet" href="/static/{_STYLE}">' if branding.style else "",
        "needs_script": " ".join(
            f'<span lang="{code}">{escape(text)}</span>' for text, code in notices.items()
        ),
    }


@cache
def _client() -> Mapping[str, bytes]:
    # In a checkout `client` is a link to the JavaScript client, which `rglob` does not follow.
    paths = [*_WEB.rglob("*"), *(_WEB / "client").glob("*.js")]
    return {
        path.relative_to(_WEB).as_posix(): path.read_bytes() for path in paths if path.is_file()
    }
