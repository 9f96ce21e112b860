"""Reads the files that a site's folder may have, and no others."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

from fivefold.site.branding import Branding
from fivefold.site.language import Language, shipped
from fivefold_ops.errors import CannotRun
from fivefold_ops.io.text_file import Unreadable, text_of
from fivefold_ops.site import settings, translation

_MOST_CHARACTERS = 2 * 2**20
_SVG = "http://www.w3.org/2000/svg"


def branding(folder: Path) -> Branding:
    """Returns what the folder describes, unless it has a mistake."""
    found, mistakes = read(folder)
    if mistakes:
        raise CannotRun("\n".join(mistakes))
    return found


def read(folder: Path) -> tuple[Branding, list[str]]:
    """Returns all that is sound in the folder, and a line for each mistake."""
    if not folder.is_dir():
        raise CannotRun(f"{folder} is not a folder. Name the one that holds site.toml.")
    mistakes: list[str] = []
    languages = {**shipped(), **_languages(folder / "languages", mistakes)}
    given, offered = settings.Settings(), languages
    with _noting(folder / "site.toml", mistakes):
        given = settings.read(_text(folder / "site.toml"))
        if given.languages is not None:
            offered = _chosen(given.languages, languages)

    def optional(name: str, encode: Callable[[Path], bytes]) -> bytes | None:
        with _noting(path := folder / name, mistakes):
            if path.exists() or path.is_symlink():
                return encode(path)
        return None

    found = Branding(
        name=given.name,
        links=given.links,
        reserved_names=(given.name, *given.reserved_names),
        languages=offered,
        english=languages["en"],
        logo=optional("logo.svg", _svg),
        style=optional("style.css", lambda path: _text(path).encode()),
    )
    return found, mistakes


@contextmanager
def _noting(path: Path, mistakes: list[str]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        mistakes.append(f"{path}: {error.strerror}")
    except Unreadable as error:
        mistakes.append(f"{path}: found {error}")
    except (ValueError, RecursionError) as error:
        mistakes.append(f"{path}: {error}")


def _text(path: Path) -> str:
    with path.open("rb") as file:
        return text_of(file, _MOST_CHARACTERS)


def _languages(folder: Path, mistakes: list[str]) -> dict[str, Language]:
    paths: list[Path] = []
    with _noting(folder, mistakes):
        paths = sorted(folder.iterdir()) if folder.exists() else []
    found = {}
    for path in paths:
        if path.suffix.lower() != ".json" or path.name.startswith("."):
            continue
        with _noting(path, mistakes):
            if (code := translation.code_of(path.stem)) in found:
                raise ValueError(f"another file is for {code} too")
            found[code], faults = translation.read(code, _text(path))
            mistakes += [f"{path}: {fault}" for fault in faults]
    return found


def _chosen(typed: tuple[str, ...], languages: Mapping[str, Language]) -> dict[str, Language]:
    try:
        chosen = {code: languages[code] for code in map(translation.code_of, typed)}
    except ValueError as error:
        raise ValueError(f"in `languages`, {error}") from None
    except KeyError as error:
        code = error.args[0]
        raise ValueError(f"`languages` has {code}, which needs languages/{code}.json") from None
    if not chosen:
        raise ValueError("`languages` needs at least one")
    return chosen


def _svg(path: Path) -> bytes:
    """Keeps the bytes, since an XML file names its own encoding."""
    content = path.read_bytes()
    try:
        root = ElementTree.fromstring(content)
    except (ElementTree.ParseError, LookupError) as error:
        raise ValueError(f"it is not an SVG image: {error}") from None
    if root.tag != f"{{{_SVG}}}svg":
        raise ValueError(f'it must begin with <svg xmlns="{_SVG}">, or no browser shows it')
    return content
