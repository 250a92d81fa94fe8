"""Prefect flows: wiring only."""

from pocketmt.environment import set_library_defaults

set_library_defaults()
