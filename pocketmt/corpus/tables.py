"""Schemas of the tables that ingest and validate write."""

import pyarrow as pa

_PAIR = [("id", pa.int64()), ("source", pa.string()), ("target", pa.string())]

# One of ingest's shards.
PAIRS = pa.schema([*_PAIR[1:], ("file", pa.string()), ("line", pa.int64())])
ORIGINS = pa.schema([("id", pa.int64()), ("file", pa.string()), ("line", pa.int64())])
UNREADABLE = pa.schema(
    [("file", pa.string()), ("line", pa.int64()), ("reason", pa.string()), ("text", pa.string())]
)
# Train, dev and test. `flags` names the checks that flagged the row, and `corpus` its corpus.
SPLIT = pa.schema([*_PAIR, ("flags", pa.list_(pa.string())), ("corpus", pa.string())])
