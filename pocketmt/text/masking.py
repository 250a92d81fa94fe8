"""Near-duplicate (twin) detection that ignores protected items.

The model sees a placeholder for each item, so sentences that differ only there are one input.
"""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pocketmt.corpus.twins import Digests, digests, twin_key_array
from pocketmt.text.patterns import TWIN_ITEMS

# The mask is itself a protected item, so it cannot collide with ordinary text.
_MASK = "00"
# Most sentences are only words and punctuation, and Arrow skips those far faster than `re` can.
_NO_ITEM = r"""^(?:[^\PL\x{2139}]|[\pM ,;:!?¿¡'"’“”«»…\-]|\.+(?: |$))*$"""


def may_hold_items(texts: pa.Array) -> pa.Array:
    """A quick test that is false only for a text with no protected item."""
    return pc.invert(pc.match_substring_regex(texts, _NO_ITEM))


def mask_items(texts: pa.Array) -> pa.Array:
    """Replace every protected item in `texts` with the same mask."""
    pattern = re.compile(TWIN_ITEMS)
    suspect = may_hold_items(texts)
    masked = [pattern.sub(_MASK, text) for text in texts.filter(suspect).to_pylist()]
    return pc.replace_with_mask(texts, suspect, pa.array(masked, texts.type))


def twin_digests(texts: pa.Array | Iterable[str]) -> Digests:
    """Digest each text as written and with its items masked, giving (2, texts).

    Two texts are twins if they share either digest.
    """
    if not isinstance(texts, pa.Array):
        texts = pa.array(list(texts), pa.large_string())
    masked = mask_items(texts)
    changed = pc.not_equal(masked, texts)
    both = np.stack([digests(twin_key_array(texts))] * 2)
    both[1, changed.to_numpy(False)] = digests(twin_key_array(masked.filter(changed)))
    return both
