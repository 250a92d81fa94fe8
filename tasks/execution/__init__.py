"""Where independent jobs run: in processes of their own, or on a Dask cluster."""
