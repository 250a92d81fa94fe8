"""The stages in which a teacher turns monolingual text into pairs."""

from collections.abc import Sequence
from pathlib import Path

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.results import PartResult
from pocketmt.synthesis.results import MonolingualResult, TaughtResult
from tasks.caching import cached_stage


@cached_stage("babel", "beautifulsoup4", "openpyxl", "py3langid")
def read_monolingual(
    file: Path, name: str, settings: CorpusSettings, out: Path
) -> MonolingualResult:
    """Split a file of text into shards of sentences, and tell its language."""
    from pocketmt.synthesis.sentences import split_sentences

    # `name` is only for the key: each row names its file.
    return split_sentences(file, settings, out)


@cached_stage("tensorflow", "keras")
def teach_by_release(sentences: Path, model: Path, bundle: Path, out: Path) -> TaughtResult:
    """Translate a shard with a release."""
    from pocketmt.synthesis.pairs import teach
    from pocketmt.synthesis.release_teacher import translate_by_release

    return teach(sentences, lambda texts: translate_by_release(model, bundle, texts), out)


@cached_stage("ctranslate2", "sentencepiece")
def teach_by_marian(sentences: Path, files: Sequence[Path], target: str, out: Path) -> TaughtResult:
    """Translate a shard with a Marian checkpoint."""
    from pocketmt.synthesis.marian_teacher import translate_by_marian
    from pocketmt.synthesis.pairs import teach

    return teach(sentences, lambda texts: translate_by_marian(files[0].parent, texts, target), out)


@cached_stage()
def teach_by_command(
    sentences: Path, command: Sequence[str], files: Sequence[Path], minutes: float, out: Path
) -> TaughtResult:
    """Translate a shard with a command."""
    from pocketmt.synthesis.command_teacher import translate_by_command
    from pocketmt.synthesis.pairs import teach

    # `files` is only for the key: a script that is edited translates again.
    return teach(sentences, lambda texts: translate_by_command(command, texts, minutes), out)


@cached_stage()
def pair_up(
    name: str,
    shards: Sequence[Sequence[Path]],
    unreadable: Path,
    backwards: bool,
    notes: Sequence[str],
    out: Path,
) -> PartResult:
    """Put a file's sentences and their translations together, as ingest does with pairs."""
    from pocketmt.synthesis.pairs import pair_up

    return pair_up(name, shards, unreadable, backwards, notes, out)
