"""The processes round the flows: a Prefect server, a worker, and a watch over their runs."""
