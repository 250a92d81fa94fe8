"""The files that only the last stages use. They are read before training, to fail early."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from flows.run import Run, log
from flows.steps.validation import Validated
from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.ingest import read_pairs
from pocketmt.corpus.rows import WARNING
from pocketmt.errors import InputError
from pocketmt.evaluation.baselines import is_enough
from pocketmt.evaluation.other_systems import OtherSystem, read_aligned_lines, write_sources
from pocketmt.release.gate import MustKeep
from pocketmt.runtime.glossary_file import read_glossary
from pocketmt.storage.files import read_table


@dataclass(frozen=True)
class NamedSet:
    """One of `evaluation.test_sets`."""

    name: str
    pairs: pd.DataFrame
    unusable: int
    """Rows of its file that are not pairs."""


def read_must_keep(run: Run) -> MustKeep:
    """Read `release.must_keep`: the accepted translations of each source that it lists."""
    file = run.settings.release.must_keep
    if not file:
        return {}
    pairs, left_out = _read_pairs(run, "release.must_keep", file)
    if left_out:
        raise InputError(
            f"{left_out} of the rows of {file} are not pairs, so the gate cannot check them. "
            "Run `pocketmt check` on the file to list them."
        )
    return pairs.groupby("source", sort=False).target.agg(list).to_dict()


def read_run_glossary(run: Run) -> dict[str, str]:
    """Read `export.glossary`."""
    file, corpus = run.settings.export.glossary, run.settings.corpus
    return read_glossary(file, (corpus.source, corpus.target)) if file else {}


def read_named_sets(run: Run) -> list[NamedSet]:
    """Read `evaluation.test_sets`."""
    files = run.settings.evaluation.test_sets
    if run.settings.corpus.domain and (taken := files.keys() & {"general_dev", "general_test"}):
        raise InputError(
            f"With a domain, {min(taken)} is the name of the run's own set. Rename "
            f"evaluation.test_sets.{min(taken)}, or give the file as corpus.{min(taken)}."
        )
    return [
        NamedSet(name, *_read_pairs(run, f"evaluation.test_sets.{name}", file))
        for name, file in files.items()
    ]


def read_other_systems(run: Run, data: Validated, named: list[NamedSet]) -> list[OtherSystem]:
    """Write the test sets' sources beside the report, and read `evaluation.baselines`."""
    tests = {"test": data.result["test.parquet"]}
    if data.domain:
        tests["general_test"] = data.general_test
    sets = {name: read_table(table.path) for name, table in tests.items()}
    sets |= {each.name: each.pairs for each in named}
    sources = run.folder / f"test_sources.{run.settings.corpus.source}"
    write_sources(sources, sets.values())
    run.note(test_sources=str(sources))

    found: dict[str, list[tuple[str, str]]] = {}
    for key, file in run.settings.evaluation.baselines.items():
        setting = f"evaluation.baselines.{key}"
        # Both names may hold dots, so the longest set that fits is the one meant.
        name = max((each for each in sets if key.endswith(f".{each}")), key=len, default=None)
        if name:
            pairs = _aligned_pairs(run, setting, Path(file), _as_supplied(run, name, named))
        else:
            pairs = _joined_pairs(run, setting, file, sets)
        found.setdefault(key.removesuffix(f".{name}") if name else key, []).extend(pairs)
    return [OtherSystem.of(name, pairs) for name, pairs in found.items()]


def _joined_pairs(
    run: Run, setting: str, file: str, sets: dict[str, pd.DataFrame]
) -> list[tuple[str, str]]:
    advice = (
        f"{_how_to_translate(run)} For a file of translations alone, with a line for each pair "
        f"of a set that you supplied, write {setting}.SET, where SET is {' or '.join(sets)}."
    )
    try:
        rows, _ = _read_pairs(run, setting, file)
    except InputError as error:
        raise InputError(f"{error} {advice}") from error
    pairs = list(zip(rows.source, rows.target, strict=True))
    system = OtherSystem.of(setting, pairs)
    covered = {name: int(system.look_up(each.source).count()) for name, each in sets.items()}
    if not any(is_enough(covered[name], len(each)) for name, each in sets.items()):
        counts = ", ".join(f"{covered[x]:,} of the {len(sets[x]):,} in {x}" for x in sets)
        raise InputError(f"{setting} translates too few test sentences: {counts}. {advice}")
    return pairs


def _aligned_pairs(
    run: Run, setting: str, file: Path, supplied: pd.DataFrame | None
) -> list[tuple[str, str]]:
    if supplied is None:
        raise InputError(
            f"{setting} has no file to align with: that set is held out by pocketmt, and changes "
            f"with the corpus. {_how_to_translate(run)}"
        )
    try:
        translations, notes = read_aligned_lines(file, len(supplied))
    except InputError as error:
        raise InputError(f"{setting}: {error} {_how_to_translate(run)}") from error
    for note in notes:
        if WARNING in note:
            log.warning("%s: %s", file.name, note)
    return list(zip(supplied.source, translations, strict=True))


def _as_supplied(run: Run, name: str, named: list[NamedSet]) -> pd.DataFrame | None:
    """A set as its file has it, before validation sets any row aside. None if it is held out."""
    if pairs := [each.pairs for each in named if each.name == name]:
        return pairs[0]
    corpus = run.settings.corpus
    files = {"test": corpus.test, "general_test": corpus.general_test}
    file = files[name] if corpus.domain else corpus.test or corpus.general_test
    if not file:
        return None
    own = "domain-test" if corpus.domain and name == "test" else "general-test"
    settings = corpus.reading(own).model_copy(update={"paths": (file,)})
    return read_pairs(settings, run.workspace.raw_data)[0]


def _how_to_translate(run: Run) -> str:
    sources = Path(run.record["test_sources"])
    translated = sources.with_suffix(f".{run.settings.corpus.target}").name
    return (
        f"{sources} lists the sentences to translate: copy it, write their translations to "
        f"{translated} beside the copy, and give that file as evaluation.baselines.NAME."
    )


def _read_pairs(run: Run, setting: str, file: str) -> tuple[pd.DataFrame, int]:
    """Read the file that `setting` names. Returns its pairs, and a count of unusable rows."""
    corpus = run.settings.corpus
    settings = CorpusSettings(paths=(file,), source=corpus.source, target=corpus.target)
    try:
        return read_pairs(settings, run.workspace.raw_data)
    except InputError as error:
        raise InputError(
            f"{setting} cannot be read. {error} The corpus's reading settings do not apply to "
            f"it, so give a table a header such as `{corpus.source}` TAB `{corpus.target}`."
        ) from error
