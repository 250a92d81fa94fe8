"""Schemas of the tables that the vocabulary stage writes."""

import pyarrow as pa

VOCABULARY = pa.schema(
    [("id", pa.int32()), ("token", pa.string()), ("side", pa.string()), ("count", pa.int64())]
)
TOKEN_IDS = pa.schema(
    [("id", pa.int64()), ("source", pa.list_(pa.int32())), ("target", pa.list_(pa.int32()))]
)
# `id` counts from 0. `row` is the training row's id, which the parts of a split row share.
TRAIN_IDS = pa.schema([*TOKEN_IDS, ("corpus", pa.string()), ("row", pa.int64())])
VARIANTS = TOKEN_IDS.append(pa.field("round", pa.int32()))
# `id` is the training row's. `part` counts a split row's parts from 1, and is 0 for a whole row.
LEFT_OUT = pa.schema(
    [("id", pa.int64()), ("part", pa.int32()), ("reason", pa.string()), ("tokens", pa.int32())]
)
# The parts of split rows that are trained on, as they were written.
PARTS = pa.schema([("id", pa.int64()), ("source", pa.string()), ("target", pa.string())])
TOKEN_COUNTS = pa.schema([("source", pa.int64()), ("target", pa.int64())])

TOO_LONG = "longer than text.max_length"
TWIN = "twin of a held-out sentence"
