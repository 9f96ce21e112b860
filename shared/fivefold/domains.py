"""Domain names in any script."""


def to_ascii(domain: str) -> str:
    """Spells a domain as a browser does: `zoë.de` is `xn--zo-ija.de`. Raises `ValueError`."""
    try:
        if not domain.isascii():
            import idna

            try:
                return idna.encode(domain, uts46=True).decode()
            except idna.IDNAError:
                # Python's codec has the rules of 2003, under which emoji domains were registered.
                # It cannot go first, since it turns straße.de into another domain, strasse.de.
                pass
        return domain.encode("idna").decode()
    except UnicodeError:
        raise ValueError(f"{domain!r} is no domain name; write one such as example.org") from None
