"""Prefect flows: wiring only."""

from pocketmt.system.environment import set_library_defaults

set_library_defaults()
