"""Sentences that differ only in a protected item are one input to the model, so they are twins."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pocketmt.corpus.twins import Digests, digests, twin_key_array
from pocketmt.text.protection import standard_protection

# An item itself, so a sentence that really holds it is a twin of those that are masked to it.
_MASK = "00"
# Most sentences are only words and stops, and Arrow rules those out far faster than `re` can.
_NO_ITEM = r"""^(?:[^\PL\x{2139}]|[\pM ,;:!?¿¡'"’“”«»…\-]|\.+(?: |$))*$"""


def mask_items(texts: pa.Array) -> pa.Array:
    """The texts, with one and the same item in place of each protected item."""
    pattern = re.compile(standard_protection().pattern)
    suspect = pc.invert(pc.match_substring_regex(texts, _NO_ITEM))
    masked = [pattern.sub(_MASK, text) for text in texts.filter(suspect).to_pylist()]
    return pc.replace_with_mask(texts, suspect, pa.array(masked, texts.type))


def twin_digests(texts: pa.Array | Iterable[str]) -> Digests:
    """Each text's twin digest as written, and with its items masked: (2, texts).

    Two texts are twins if they share either.
    """
    if not isinstance(texts, pa.Array):
        texts = pa.array(list(texts), pa.large_string())
    masked = mask_items(texts)
    changed = pc.not_equal(masked, texts)
    both = np.stack([digests(twin_key_array(texts))] * 2)
    both[1, changed.to_numpy(False)] = digests(twin_key_array(masked.filter(changed)))
    return both
