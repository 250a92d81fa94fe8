"""Running independent jobs in parallel: in child processes, or on a Dask cluster."""
