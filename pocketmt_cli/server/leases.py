"""Our servers' store of concurrency leases, named in PREFECT_SERVER_CONCURRENCY_LEASE_STORAGE.

A run holds its deployment's slot by a five-minute lease, and Prefect ends a run whose lease was
revoked. A machine that sleeps renews nothing, so on waking every lease looks abandoned.
"""

from datetime import UTC, datetime, timedelta
from uuid import UUID

from prefect.server.concurrency.lease_storage import filesystem
from prefect.settings import get_current_settings

from pocketmt_prefect.sleep import WakeClock

_LEASE = timedelta(minutes=5)
_SCAN = timedelta(seconds=get_current_settings().server.services.repossessor.loop_seconds)
# Prefect makes a new store for each use.
_clock = WakeClock(longest_gap=2 * _SCAN)


class ConcurrencyLeaseStorage(filesystem.ConcurrencyLeaseStorage):
    """In files, since a slot whose lease was in memory would stay taken after a restart."""

    async def read_expired_lease_ids(self, limit: int = 100) -> list[UUID]:
        """None expires until its holder has had a whole lease's time, awake, to renew it."""
        _clock.tick()
        if datetime.now(UTC) - _clock.woke < _LEASE:
            return []
        return await super().read_expired_lease_ids(limit)

    async def _load_expiration_index(self) -> dict[str, str]:
        # Prefect recovers from an index that is not JSON, but not from JSON of another shape.
        index: object = await super()._load_expiration_index()
        return index if isinstance(index, dict) else {}
