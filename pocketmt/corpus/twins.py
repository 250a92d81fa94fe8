"""Twins: sentences that are the same but for case, spacing and punctuation."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Digests = NDArray[np.uint64]

# Marks stay, being the vowels of many scripts; the two that only restyle an emoji do not.
_IGNORED = r"[^\p{L}\p{N}\p{M}]+|[\x{FE0E}\x{FE0F}]"


def twin_keys(texts: Iterable[str]) -> list[str]:
    """One key for each text. Two texts are twins if their keys are equal."""
    return twin_key_array(pa.array(list(texts), pa.large_string())).to_pylist()


def twin_key_array(texts: pa.Array) -> pa.Array:
    """`twin_keys` for an Arrow array: each text case-folded, without spaces or punctuation."""
    # Going through capitals folds letters that have two small forms, such as the Greek sigma.
    folded = pc.utf8_lower(pc.utf8_upper(pc.utf8_normalize(texts, "NFKD")))
    unspaced = pc.replace_substring(pc.replace_substring(folded, "ß", "ss"), " ", "")
    keys = pc.replace_substring_regex(unspaced, _IGNORED, "")
    # Without this, "..." and "👍" and every other wordless text would be twins.
    return pc.if_else(pc.equal(keys, ""), unspaced, keys)


def digests(texts: pa.Array) -> Digests:
    """A number for each text, the same on every machine, so a project need not keep the text."""
    encoded = texts.cast(pa.large_binary()).to_pylist()
    return np.frombuffer(b"".join(blake2b(text, digest_size=8).digest() for text in encoded), "<u8")


def pair_digests(sources: Digests, targets: Digests) -> Digests:
    """One number for two; swapping them gives another."""
    return sources * np.uint64(0x9E3779B97F4A7C15) + targets
