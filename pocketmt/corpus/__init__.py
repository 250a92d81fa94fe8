"""Finding, reading and splitting parallel corpora."""
