"""Finding, starting and watching the Prefect server that a flow reports to."""
