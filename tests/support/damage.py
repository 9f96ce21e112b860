"""Seeded damage to bytes and to decoded values, for fuzzing the readers of files."""

from contextlib import suppress

import msgspec

ODD = [None, True, -1, 0, 1, 7, 300, 2**31, 2**63 - 1, 0.5]
ODD += ["", "x", "\0/..", "я" * 300, [], [[]], {}]


def with_other_bytes(content, chance):
    at, size = chance.randrange(len(content)), chance.choice([1, 1, 2, 8, 200])
    elsewhere = chance.randrange(len(content))
    new = [b"", chance.randbytes(size), content[elsewhere:][:size], b"[" * 5000, b"\x91" * 5000]
    return content[:at] + chance.choice(new) + content[at + chance.choice([0, size]) :]


def with_another_value(value, chance):
    """One part of it, at any depth, is replaced, dropped or doubled."""
    if isinstance(value, bytes) and value:
        if chance.random() < 0.7:
            with suppress(msgspec.DecodeError, ValueError):
                inner = msgspec.msgpack.decode(value)
                return msgspec.msgpack.encode(with_another_value(inner, chance))
        return with_other_bytes(value, chance)
    if not isinstance(value, list | dict) or not value or chance.random() < 0.03:
        return chance.choice([one for one in ODD if type(one) is type(value)] * 5 + ODD)
    value = value.copy()
    at = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if (luck := chance.random()) < 0.05:
        del value[at]
    elif luck < 0.1 and isinstance(value, list):
        value.insert(at, value[at])
    else:
        value[at] = with_another_value(value[at], chance)
    return value
