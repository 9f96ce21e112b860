"""Waits until what has happened shows everywhere.

The partitions' lag is not enough: ratings, for one, follow the rater, which follows the games.
"""

import msgspec

from fivefold.status import Status, read_status
from tests.support.processes import fivefold_json
from tests.support.waiting import until


def behind(status):
    """The queues and subscriptions that still have work, and how much."""
    homes = (*status.partitions, status.invitations, status.pools, status.tournaments)
    work = {one.name: one.lag for one in status.subscriptions}
    work["queues"] = sum(home.queue_depth for home in homes)
    return {name: count for name, count in work.items() if count}


def catch_up(dealer):
    _wait(lambda: dealer.run(read_status(dealer.store)))


def catch_up_on(*store):
    """For the store that these options name."""
    _wait(lambda: msgspec.convert(fivefold_json("status", *store), Status))


def _wait(read):
    # Twice, since a status can miss a command that commits while it is being read.
    until(
        lambda: not behind(read()) and not behind(read()),
        90,
        "the queues and subscriptions to catch up",
    )
