"""Detecting system sleep, so that time asleep does not count towards timeouts."""

from datetime import UTC, datetime, timedelta


class SleepDetector:
    """Infers sleep from a polling loop: a gap over `longest_gap` between ticks was one."""

    def __init__(self, longest_gap: timedelta) -> None:
        self._longest_gap = longest_gap
        self._last = datetime.now(UTC)
        self.woke = datetime.min.replace(tzinfo=UTC)
        """When the last sleep ended."""

    def tick(self) -> timedelta:
        """Record one iteration. Returns the time since the previous one, or zero after a sleep."""
        last, self._last = self._last, datetime.now(UTC)
        if timedelta(0) <= self._last - last <= self._longest_gap:
            return self._last - last
        self.woke = self._last
        return timedelta(0)
