import msgspec
import pytest

from fivefold.client import ChallengeAccepted, Event
from fivefold.client._known import Known


def test_an_unknown_type_is_skipped_but_a_known_one_must_be_whole():
    decode = Known(Event).decode
    event = ChallengeAccepted("g", 2, "2026-01-01T00:00:00.000Z", "ann")
    assert decode(msgspec.json.encode(event).decode()) == event
    assert decode('{"type": "Novel", "version": "any"}') is None
    with pytest.raises(msgspec.ValidationError):
        decode('{"type": "ChallengeAccepted"}')
