"""One thin cached Prefect task per stage."""

from pocketmt.system.environment import set_library_defaults

set_library_defaults()
