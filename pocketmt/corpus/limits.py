"""Bounds on what is read, set well above what real corpora hold."""

MAX_FILE_BYTES = 4 * 2**30
"""One file after decompression. A file is read whole, so this also bounds memory."""
MAX_EXPANSION = 200
"""How many times its own size an archive may grow to. Text compresses about 3 to 10 times."""
FREE_EXPANSION_BYTES = 128 * 2**20
"""Below this size the ratio is not held against an archive."""
MAX_ARCHIVE_MEMBERS = 100_000
MAX_LINE_CHARACTERS = 1_000_000
MAX_COLUMNS = 1_000


def expansion_limit(packed_bytes: int) -> int:
    return min(MAX_FILE_BYTES, max(FREE_EXPANSION_BYTES, packed_bytes * MAX_EXPANSION))
