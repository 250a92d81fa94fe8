"""Language identification of every row, with py3langid's model."""

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from py3langid.langid import MODEL_FILE, LanguageIdentifier
from scipy.sparse import csr_array

from pocketmt.quality.words import Words

_CHARACTERS_READ = 150
_BLOCK_ROWS = 5_000
# Addresses, tags, placeholders, code and numbers are in no language.
_NOT_PROSE = r"<[^<>]*>|\{[^{}]*\}|[\w:]*`+[^`]*`+|&#?\w+;|[!-~]*[%/\\_*@][!-~]*|\d[\d.,]*"
# The model is guessing below the first size, in bytes, and is trusted from the second.
_TRUSTED_SIZES = (10, 26)


class LanguageModel:
    """py3langid's automaton, run over many texts at once; its own loop takes one at a time."""

    def __init__(self) -> None:
        model = LanguageIdentifier.from_model_file(MODEL_FILE)
        # Three-letter classes are mostly dialects, which attract the main language's sentences.
        wanted = [index for index, code in enumerate(model.nb_classes) if len(code) == 2]
        self.languages = np.array(model.nb_classes)[wanted]
        self._weights = np.ascontiguousarray(model.nb_ptc[:, wanted], np.float32)
        self._priors = model.nb_pc[wanted]
        self._moves = np.asarray(model.tk_nextmove).reshape(-1, 256)
        self._row_of_state = np.asarray(model.tk_row)
        self._feature_of_state = np.asarray(model.tk_output, np.int32)

    def scores(self, texts: pa.Array) -> np.ndarray:
        """Return (texts, languages) log likelihoods, scaled so one margin suits any length."""
        encoded = texts.cast(pa.large_binary()).to_pylist()
        data = np.frombuffer(b"".join(encoded), np.uint8)
        sizes = np.array([len(text) for text in encoded], int)
        starts = sizes.cumsum() - sizes
        # Longest first, so that the texts that reach a position are a prefix.
        order = np.argsort(-sizes)
        at, states = starts[order], np.zeros(len(sizes), int)
        features = np.full((len(sizes), sizes.max(initial=0)), -1, np.int32)
        for position in range(features.shape[1]):
            live = np.count_nonzero(sizes > position)
            states = self._moves[self._row_of_state[states[:live]], data[at[:live] + position]]
            features[order[:live], position] = self._feature_of_state[states]
        features.sort(axis=1)  # Far faster than leaving it to `sum_duplicates`.
        found = features >= 0
        columns, ends = features[found], found.sum(axis=1).cumsum()
        counts = csr_array(
            (np.ones(len(columns), np.float32), columns, np.append(0, ends)),
            (len(sizes), len(self._weights)),
        )
        counts.sum_duplicates()
        return (counts.log1p() @ self._weights + self._priors) / np.sqrt(sizes.clip(1))[:, None]


@cache
def language_model() -> LanguageModel:
    """Load the model once per process."""
    return LanguageModel()


def is_known(language: str) -> bool:
    """Whether the model can identify this two-letter language code."""
    return language in language_model().languages


def language_scores(
    sources: pa.Array, targets: pa.Array, source: str, target: str
) -> dict[str, np.ndarray]:
    """Score each side against its expected language. Each array is (rows,).

    `<side>_foreign` is the best language's margin over the expected one, and `<side>_crossed` is
    the margin of the other side's language.
    """
    scores = {}
    for side, texts, own, other in (
        ("source", sources, source, target),
        ("target", targets, target, source),
    ):
        scores[f"{side}_foreign"], scores[f"{side}_crossed"] = _margins(texts, own, other)
    return scores


def familiar_share(words: Words, suspect: np.ndarray) -> np.ndarray:
    """Return the share of each text's words that occur mostly outside `suspect` texts.

    The model often mistakes a short sentence for a related language, and this corrects for it.
    `suspect` and the result are (rows,).
    """
    familiar = np.where(suspect, -1.0, 1.0) @ words.counts > 0
    return words.counts @ familiar.astype(np.float32) / words.counts.sum(axis=1)


def _margins(texts: pa.Array, own: str, other: str) -> np.ndarray:
    model = language_model()
    is_own, is_other = model.languages == own, model.languages == other
    # A language that the model lacks may pass for any but that of the other side.
    own_columns = is_own if is_own.any() else ~is_other
    other_columns = is_other if is_other.any() else ~is_own
    margins = np.zeros((2, len(texts)), np.float32)
    for start in range(0, len(texts), _BLOCK_ROWS):
        block = slice(start, start + _BLOCK_ROWS)
        prose = pc.utf8_trim_whitespace(pc.replace_substring_regex(texts[block], _NOT_PROSE, ""))
        scores = model.scores(pc.utf8_lower(pc.utf8_slice_codeunits(prose, 0, _CHARACTERS_READ)))
        expected = scores[:, own_columns].max(axis=1)
        trust = np.interp(pc.binary_length(prose).to_numpy(), _TRUSTED_SIZES, (0, 1))
        margins[0, block] = (scores.max(axis=1) - expected) * trust
        margins[1, block] = scores[:, other_columns].max(axis=1) - expected
    return margins
