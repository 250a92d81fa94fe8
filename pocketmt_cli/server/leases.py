"""The server's storage for concurrency leases, named in PREFECT_SERVER_CONCURRENCY_LEASE_STORAGE.

A run holds its deployment's slot with a five-minute lease, and Prefect ends a run whose lease was
revoked. A sleeping machine renews nothing, so when it wakes every lease looks expired. Leases are
kept in files, because a restart would lose those in RAM and leave their slots taken.
"""

from datetime import UTC, datetime, timedelta

from prefect.settings import get_current_settings

from pocketmt_prefect.internals import file_lease_storage
from pocketmt_prefect.sleep import SleepDetector

_LEASE = timedelta(minutes=5)
_SCAN = timedelta(seconds=get_current_settings().server.services.repossessor.loop_seconds)
# A module global, because Prefect makes a new storage object for each use.
_sleep = SleepDetector(longest_gap=2 * _SCAN)


def _may_expire() -> bool:
    """After a sleep, give holders a full lease period to renew."""
    _sleep.tick()
    return datetime.now(UTC) - _sleep.woke >= _LEASE


ConcurrencyLeaseStorage = file_lease_storage(_may_expire)
