"""Finding, starting and monitoring the Prefect server that a flow reports to."""
