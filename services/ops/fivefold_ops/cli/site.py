"""`fivefold site`."""

from pathlib import Path

import rich_click as click

from fivefold_ops.io import output
from fivefold_ops.settings import options


@click.group()
def site() -> None:
    """Checks the folder that --site names."""


@site.command()
@click.argument("folder", type=options.PATH)
@options.as_json
def check(folder: Path) -> int:
    """Lists a site folder's missing texts and its mistakes. Exits with 1 if it has a mistake."""
    from fivefold_ops.site import translation
    from fivefold_ops.site.folder import read

    found, mistakes = read(folder)
    missing = {code: list(translation.missing(one)) for code, one in found.languages.items()}
    lines = [f"{code} lacks {key}" for code, keys in missing.items() for key in keys]
    lines += [
        f"{found.languages[code].name} ({code}): {output.counted(len(keys), 'text')} missing."
        for code, keys in missing.items()
    ]
    if mistakes:
        verdict = f"The site would not start: {output.counted(len(mistakes), 'mistake')}."
    else:
        logo, style = ("its own" if one else "the usual" for one in (found.logo, found.style))
        verdict = f"{found.name} can start, with {logo} logo and {style} style."
    output.result({"mistakes": mistakes, "missing": missing}, *lines, *mistakes, verdict)
    return 1 if mistakes else 0
