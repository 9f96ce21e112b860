"""What a backup's chunks must be like. A right checksum says only that they are as written."""

import re
from collections.abc import Iterable

from fivefold import declared, ids, times
from fivefold.engine import streams
from fivefold_ops.backup import file_format, histories
from fivefold_ops.backup.file_format import Chunk, Header

_ENTRY_ID = re.compile(rb"(\d{1,20})-(\d{1,20})")


def count_sound(header: Header, chunks: Iterable[Chunk]) -> int:
    """Raises `ValueError` for what no store can have held. The audit finds damaged events."""
    if not (1 <= header.partitions <= ids.MAX_PARTITIONS and header.store_format > 0):
        raise ValueError("its header has impossible numbers")
    try:
        times.to_text(header.at)
    except OverflowError:
        raise ValueError("its header has an impossible time") from None
    count, last_ids = 0, dict[object, tuple[int, int]]()
    tags = {None, *(one.tag for one in declared.named_histories())}
    for chunk in chunks:
        count += 1
        partition, tag = getattr(chunk, "partition", 0), getattr(chunk, "partition_tag", None)
        if not 0 <= partition < header.partitions or tag not in tags:
            raise ValueError(f"record {count} is of a partition that its store lacks")
        if isinstance(chunk, file_format.Games):
            for saved in chunk.games:
                if not ids.is_game_id(saved.game) or ids.partition_of(saved.game) != partition:
                    raise ValueError(f"record {count} has a game that belongs elsewhere")
                _last_id(saved.entries, (0, 0))
        elif isinstance(chunk, file_format.Source):
            if chunk.key not in histories.source_keys():
                raise ValueError(f"record {count} has a key that no feature declares")
        elif isinstance(chunk, file_format.Challenges):
            if not all(map(bytes.isdigit, chunk.counts.values())):
                raise ValueError(f"record {count} has a count that is no number")
        elif (entries := getattr(chunk, "entries", None)) is not None:
            log = (type(chunk), partition, tag)
            last_ids[log] = _last_id(entries, last_ids.get(log, (0, 0)))
            if any(at != b"0-%d" % streams.number_of(at) for at in entries[::2]):
                raise ValueError(f"record {count} has a misnumbered entry")
    return count


def _last_id(entries: list[bytes], last: tuple[int, int]) -> tuple[int, int]:
    if len(entries) % 2:
        raise ValueError("an entry has no id")
    for entry_id in entries[::2]:
        parts = _ENTRY_ID.fullmatch(entry_id)
        if not parts or last >= (last := (int(parts[1]), int(parts[2]))) or max(last) >= 2**64:
            raise ValueError("a stream's entries are not in order")
    return last
