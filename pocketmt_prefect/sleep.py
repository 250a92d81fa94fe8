"""Noticing that the machine has slept, so that time asleep is held against nobody."""

from datetime import UTC, datetime, timedelta


class WakeClock:
    """A loop calls `tick` at every turn. A long gap between two turns is taken for sleep."""

    def __init__(self, longest_gap: timedelta) -> None:
        self._longest_gap = longest_gap
        self._last = datetime.now(UTC)
        self.woke = datetime.min.replace(tzinfo=UTC)
        """When the last sleep ended."""

    def tick(self) -> timedelta:
        """Returns the time awake since the last turn, which is nothing after a sleep."""
        last, self._last = self._last, datetime.now(UTC)
        if timedelta(0) <= self._last - last <= self._longest_gap:
            return self._last - last
        self.woke = self._last
        return timedelta(0)
