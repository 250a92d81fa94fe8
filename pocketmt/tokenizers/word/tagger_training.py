"""Builds a part-of-speech tagger from built-in suffix lists or a CoNLL-U treebank."""

import lzma
import random
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from pocketmt.corpus.languages import base_code
from pocketmt.errors import InputError
from pocketmt.tokenizers.word.tagger import PerceptronRules, SuffixRules

if TYPE_CHECKING:
    from nltk.tag.perceptron import PerceptronTagger

Tagged = list[tuple[str, str]]
"""A sentence's words, each with its tag."""

# Model-written. A word with none of these is a noun; NOUN lists only exceptions to the others.
_ENDINGS = {
    "es": {
        "ADV": "mente",
        "ADJ": "oso osa osos osas ble bles ivo iva ivos ivas ico ica icos icas al ales ísimo ísima "
        "ante antes ente entes ense ano ana anos anas ario aria",
        "VERB": "ar er ir ó é í aba abas aban ábamos ían íamos aron eron aste iste amos emos imos "
        "ando endo ado ada ados adas ido ida idos idas rá rás rán ré ría rías rían ara aran iera "
        "ieran áis éis an en rse rme rte rlo rla rle rlos rlas rles rnos ndose ndolo ndola ndome",
        "NOUN": "gen men ería",
    },
    "en": {
        "ADV": "ly wards",
        "ADJ": "ous ful less able ible ive al ic ish ary est",
        "VERB": "ed ing ize izes ise ate ates ify ifies",
    },
    "fr": {
        "ADV": "amment emment ivement usement ellement alement",
        "ADJ": "eux euse euses able ables ible if ifs ive ives ique iques al ale aux el elle",
        "VERB": "er ir é ée és ées ez ait ais aient ant èrent era erai eront issent",
    },
    "it": {
        "ADV": "mente",
        "ADJ": "oso osa osi ose bile bili ivo iva ivi ive ico ica ici iche ale ali",
        "VERB": "are ere ire ò ato ata ati ate ito uto ando endo ava avano iamo rsi rebbe",
    },
    "pt": {
        "ADV": "mente",
        "ADJ": "oso osa osos osas vel veis ivo iva ivos ivas ico ica icos icas al ais",
        "VERB": "ar er ir ou ei ava avam aram eram ando endo indo ado ada ido ida amos emos rá",
    },
}
_PASSES = 5
_MAX_WEIGHTS = 10_000
"""The largest are kept, which bounds the tagger at about 0.25 MB whatever the treebank."""


def suffix_rules(language: str) -> SuffixRules:
    """Return a language's built-in suffix tagger.

    For a language with no suffix list, it still tags names by their capital and numbers by digits.
    """
    by_tag = _ENDINGS.get(base_code(language), {}) if language else {}
    endings = [(ending, tag) for tag, listed in by_tag.items() for ending in listed.split()]
    return SuffixRules(endings=sorted(endings, key=lambda each: -len(each[0])))


def train_perceptron(sentences: Sequence[Tagged]) -> "PerceptronTagger":
    """Train nltk's averaged perceptron tagger, deterministically."""
    from nltk.tag.perceptron import PerceptronTagger

    # nltk shuffles with the generator that all threads share, so it gets one long pass instead.
    shuffle = random.Random(0).sample
    passes = [each for _ in range(_PASSES) for each in shuffle(sentences, len(sentences))]
    tagger = PerceptronTagger(load=False)
    tagger.train(passes, nr_iter=1)
    return tagger


def perceptron_rules(trained: "PerceptronTagger", most: int = _MAX_WEIGHTS) -> PerceptronRules:
    """Export a trained tagger as data, keeping its `most` largest weights."""
    tags = sorted(trained.classes)
    weights = [
        (feature, tags.index(tag), round(1000 * weight))
        for feature, by_tag in trained.model.weights.items()
        for tag, weight in by_tag.items()
    ]
    rows: dict[str, list[int]] = {}
    largest = sorted(weights, key=lambda each: (-abs(each[2]), each))[:most]
    for feature, index, weight in sorted(largest):
        rows.setdefault(feature, []).extend((index, weight))
    certain = sorted((word, tags.index(tag)) for word, tag in trained.tagdict.items())
    return PerceptronRules(tags=tags, certain=certain, weights=list(rows.items()))


def read_conllu(path: Path) -> Iterator[Tagged]:
    """Yield a treebank's sentences. A multiword token such as `del` gets its first part's tag."""
    sentence: Tagged = []
    written, last_part, is_empty = None, 0, True
    for number, line in _read_lines(path):
        if not line and sentence:
            yield sentence
            sentence, last_part, is_empty = [], 0, False
        if not line or line.startswith("#"):
            continue
        fields = line.split("\t")
        first, _, last = fields[0].partition("-")
        if len(fields) != 10 or not (first + last).replace(".", "").isdecimal() or not fields[1]:
            raise InputError(
                f"{path}, line {number}: expected the ten tab-separated fields of CoNLL-U. "
                "Fix the line, or unset text.tagger."
            )
        if last.isdecimal():
            written, last_part = fields[1], int(last)
        elif first.isdecimal() and (written or int(first) > last_part):
            sentence.append((written or fields[1], fields[3]))
            written = None
    if sentence:
        yield sentence
    elif is_empty:
        raise InputError(f"{path} has no sentences. Set text.tagger to a CoNLL-U treebank.")


def _read_lines(path: Path) -> Iterator[tuple[int, str]]:
    import fsspec

    unpack = fsspec.compression.compr[fsspec.utils.infer_compression(path.name)]
    try:
        with path.open("rb") as raw, unpack(raw, mode="rb") as file:
            for number, line in enumerate(file, 1):
                yield number, line.decode("utf-8-sig").strip("\r\n ")
    except (UnicodeDecodeError, EOFError, OSError, lzma.LZMAError, zlib.error) as error:
        raise InputError(
            f"{path} cannot be read as UTF-8 text ({error}). Set text.tagger to a CoNLL-U file."
        ) from error
