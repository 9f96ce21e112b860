"""The owner's pages, which the site and its mail link to."""

from typing import Annotated

from msgspec import Struct

from fivefold.api.fields import doc


class Links(Struct, frozen=True, omit_defaults=True):
    """The owner's own pages. One that the site does not have is left out."""

    privacy: Annotated[str, doc("The address of the privacy policy.")] = ""
    terms: Annotated[str, doc("The address of the terms of use.")] = ""
    contact: Annotated[str, doc("A page, or a `mailto:` address.")] = ""
