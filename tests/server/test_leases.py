"""Concurrency leases on a machine that sleeps."""

import asyncio
from datetime import timedelta

from pocketmt_prefect.sleep import SleepDetector


def test_a_lease_outlasts_a_sleep_and_expires_once_its_holder_has_had_time(tmp_path, monkeypatch):
    from pocketmt_cli.server import leases

    (tmp_path / "expirations.json").write_text("[]")
    store, clock = leases.ConcurrencyLeaseStorage(tmp_path), SleepDetector(timedelta(minutes=1))
    monkeypatch.setattr(leases, "_sleep", clock)
    lease = asyncio.run(store.create_lease([], ttl=timedelta(hours=-1)))
    clock._last -= timedelta(hours=1)
    assert asyncio.run(store.read_expired_lease_ids()) == []
    assert asyncio.run(store.read_expired_lease_ids()) == []
    clock.woke -= timedelta(minutes=5)
    assert asyncio.run(store.read_expired_lease_ids()) == [lease.id]
