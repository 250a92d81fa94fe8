"""One thin cached Prefect task per stage."""

from pocketmt.environment import set_library_defaults

set_library_defaults()
