"""One thin cached Prefect task per stage."""
