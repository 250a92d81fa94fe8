"""Files on disk: tables, records, digests, the stage cache and locks."""
