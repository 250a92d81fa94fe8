"""Finding, starting and monitoring the Prefect server that a flow reports to."""

from pocketmt.system.environment import set_library_defaults

set_library_defaults()
