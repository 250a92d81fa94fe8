"""The first stage: split a monolingual file into shards of distinct sentences."""

from collections.abc import Iterator
from itertools import chain, count, islice
from pathlib import Path

import pyarrow as pa

from pocketmt.config.data import CorpusSettings
from pocketmt.config.model import TextSettings
from pocketmt.contract.segmentation import Segmenter
from pocketmt.corpus import naming
from pocketmt.corpus.detection import could_be, likeliest_language
from pocketmt.corpus.documents import unpack
from pocketmt.corpus.languages import base_code, language_name
from pocketmt.corpus.rows import SURROGATE, Unreadable
from pocketmt.corpus.tables import UNREADABLE
from pocketmt.errors import InputError
from pocketmt.storage.files import write_table
from pocketmt.synthesis.results import MonolingualResult
from pocketmt.synthesis.texts import read_texts
from pocketmt.vocabulary.learning import learn_contract

SENTENCES = pa.schema([("file", pa.string()), ("line", pa.int64()), ("text", pa.string())])
SHARD_SENTENCES = 5000

_SAMPLE_TEXTS = 2000
_LONGEST_SENTENCE = 600

_Row = tuple[str, int, str]


def split_sentences(path: Path, settings: CorpusSettings, out: Path) -> MonolingualResult:
    """Write sentences-00000.parquet and so on, and unreadable.parquet, to `out`.

    Shards follow the file's order, so text that is appended changes only the last.
    """
    notes: list[str] = []
    aside: list[Unreadable] = []
    rows = _readable_rows(path, settings, notes, aside)
    if not (first := list(islice(rows, _SAMPLE_TEXTS))):
        raise InputError(f"{path} has no text to translate. Check the file.")
    sample = [text for _, _, text in first]
    language = _choose_language(path, sample, settings)
    segmenter = Segmenter(learn_contract(sample, sample, TextSettings(tokenizer="byte")))
    sentences, shards = _distinct(chain(first, rows), segmenter, aside), []
    for number in count():
        if not (shard := list(islice(sentences, SHARD_SENTENCES))):
            break
        shards.append(f"sentences-{number:05d}.parquet")
        write_table(
            out / shards[-1],
            dict(zip(SENTENCES.names, zip(*shard, strict=True), strict=True)),
            SENTENCES,
        )
    if not shards:
        raise InputError(
            f"{path} has no sentence to translate: {aside[0].describe()}. Check the file."
        )
    columns = {name: [getattr(each, name) for each in aside] for name in UNREADABLE.names}
    write_table(out / "unreadable.parquet", columns, UNREADABLE)
    return {"language": language, "shards": shards, "notes": notes}


def _readable_rows(
    path: Path, settings: CorpusSettings, notes: list[str], aside: list[Unreadable]
) -> Iterator[_Row]:
    for document in unpack(path):
        if document.in_archive and naming.is_paperwork(document.name.removeprefix(f"{path}/")):
            continue
        for row in read_texts(document, settings, notes):
            if not isinstance(row, Unreadable) and SURROGATE.search(row[1]):
                row = Unreadable(row[0], "bytes that are not text", row[1])
            if isinstance(row, Unreadable):
                shown = SURROGATE.sub("\ufffd", row.text)
                aside.append(row._replace(text=shown, file=document.name))
            elif row[1].strip():
                yield document.name, *row


def _choose_language(path: Path, texts: list[str], settings: CorpusSettings) -> str:
    found = likeliest_language(texts)
    possible = [x for x in (settings.source, settings.target) if could_be(texts, x)]
    if not possible:
        raise InputError(
            f"{path} looks like {language_name(found)}, and not {language_name(settings.source)} "
            f"or {language_name(settings.target)}. Check the file, --source and --target."
        )
    return max(possible, key=lambda tag: base_code(tag) == base_code(found))


def _distinct(
    rows: Iterator[_Row], segmenter: Segmenter, aside: list[Unreadable]
) -> Iterator[_Row]:
    seen = set()
    for file, line, text in rows:
        for sentence in chain.from_iterable(map(segmenter.sentences, text.splitlines())):
            faults = {
                "no words to translate": not any(map(str.isalpha, sentence)),
                "too long for a teacher": len(sentence) > _LONGEST_SENTENCE,
                "a sentence that was already read": hash(sentence) in seen,
            }
            if reason := next(filter(faults.get, faults), None):
                aside.append(Unreadable(line, reason, sentence, file))
            else:
                seen.add(hash(sentence))
                yield file, line, sentence
