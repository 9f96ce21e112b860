"""Password hashes from another site. An account keeps one until its first sign-in."""

import re

import bcrypt
from argon2 import PasswordHasher, extract_parameters
from argon2.exceptions import InvalidHashError, VerificationError

_MARK = "imported:"
# Django and Spring put the name of the algorithm in front.
_LABEL = re.compile(r"^(bcrypt\$|argon2|\{bcrypt\}|\{argon2\})(?=\$)")
_BCRYPT = re.compile(r"\$2[aby]\$(0[4-9]|[1-3][0-9])\$[./A-Za-z0-9]{21}[.Oeu][./A-Za-z0-9]{31}")
_ARGON2 = re.compile(
    r"\$argon2(id|i|d)(\$v=1[69])?\$m=[0-9]{1,10},t=[0-9]{1,10},p=[0-9]{1,10}"
    r"\$[+/A-Za-z0-9]{11,200}\$[+/A-Za-z0-9]{6,200}"
)
_BCRYPT_BYTES = 72
# Anybody can make a gateway check a hash, so each is held to about a second.
_MOST_ROUNDS = 14
_MOST_KIB, _MOST_KIB_PASSES, _MOST_LANES = 2**18, 2**20, 16


def stored_form(old_hash: str) -> str:
    """Returns what `Account.password` holds. Its `ValueError` says why the hash is of no use."""
    bare = _LABEL.sub("", old_hash)
    if found := _BCRYPT.fullmatch(bare):
        is_cheap = int(found[1]) <= _MOST_ROUNDS
    elif _ARGON2.fullmatch(bare):
        costs = extract_parameters(bare)
        is_cheap = (
            costs.memory_cost <= _MOST_KIB
            and costs.memory_cost * costs.time_cost <= _MOST_KIB_PASSES
            and costs.parallelism <= min(_MOST_LANES, 256 // max(1, costs.time_cost))
        )
    else:
        raise ValueError("is neither a bcrypt nor an Argon2 hash")
    if not is_cheap:
        raise ValueError("costs too much time or memory to check")
    return _MARK + bare


def is_old(stored: str | None) -> bool:
    return stored is not None and stored.startswith(_MARK)


def verify(stored: str, password: str) -> bool:
    """Checks the password as it was typed, since the other site did not normalise it."""
    bare = stored.removeprefix(_MARK)
    if _BCRYPT.fullmatch(bare):
        return bcrypt.checkpw(password.encode()[:_BCRYPT_BYTES], bare.encode())
    try:
        return PasswordHasher().verify(bare, password)
    except (VerificationError, InvalidHashError):
        return False
