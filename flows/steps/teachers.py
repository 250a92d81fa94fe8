"""The step in which teachers turn monolingual files into parts of the corpus."""

import importlib.util
import shlex
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from flows.run import Run, log
from flows.steps.named_models import NamedModel, find_model
from pocketmt.config.locations import COMMAND, split_teacher
from pocketmt.corpus.languages import base_code, language_name
from pocketmt.corpus.results import PartResult
from pocketmt.corpus.sources import Part
from pocketmt.errors import InputError
from pocketmt.release.record import Release
from pocketmt.synthesis.pairs import TRANSLATIONS_FILE
from pocketmt.synthesis.results import MonolingualResult, TaughtResult
from tasks import synthesis as stages
from tasks.caching import Input, Result, Stage, Unkeyed
from tasks.execution.fan_out import run_independent

_FEWEST_AT_ONCE, _REPORTS = 8, 20


@dataclass(frozen=True)
class _Teacher:
    """A model, or else a command, which may not say what language it reads."""

    model: NamedModel | None
    command: list[str]
    reads: str | None

    def translates(self, source: str, target: str) -> bool:
        if self.reads and base_code(self.reads) != base_code(source):
            return False
        return not self.model or self.model.translates(source, target)

    @property
    def credit(self) -> str:
        """A command's arguments may hold a path or a key."""
        return self.model.credit if self.model else f"{Path(self.command[0]).name}."


def synthesise(
    run: Run, parts: Sequence[Part], files: Mapping[Path, Input], results: list[Result]
) -> list[tuple[Part, Result[PartResult]]]:
    """Have each monolingual part translated, and add the jobs to `results`."""
    corpus = run.settings.corpus
    teachers = [_open(run, entry) for entry in corpus.teachers]
    jobs = [
        run.job(
            stages.read_monolingual,
            f"read {part.files[0].name}",
            file=files[part.files[0]],
            name=str(part.files[0]),
            settings=part.reading(corpus),
        )
        for part in parts
    ]
    results += (texts := run_independent(jobs, run.settings.cluster))
    languages = {each.summary["language"] for each in texts}
    pair = corpus.source, corpus.target
    if len(languages) > 1 and any(
        x.translates(*pair) and x.translates(*pair[::-1]) for x in teachers
    ):
        raise InputError(
            "There is monolingual text in both languages, so say which each teacher reads, as in "
            f'--teacher "{corpus.source}=PROGRAM ARGUMENTS".'
        )
    other = {corpus.source: corpus.target, corpus.target: corpus.source}
    read = [
        (part, text, other[text.summary["language"]])
        for part, text in zip(parts, texts, strict=True)
    ]
    chosen = [_choose(teachers, part, text.summary["language"], into) for part, text, into in read]
    return [
        _translate(run, *each, teacher, results) for each, teacher in zip(read, chosen, strict=True)
    ]


def _open(run: Run, entry: str) -> _Teacher:
    reads, name = split_teacher(entry)
    if not name.startswith(COMMAND):
        return _Teacher(find_model(run, name), [], reads)
    command = shlex.split(name.removeprefix(COMMAND)) or [""]
    if not shutil.which(command[0]):
        raise InputError(
            f"The teacher {command[0]!r} is no program that can be run. Check its path, and that "
            "it is executable."
        )
    return _Teacher(None, command, reads)


def _choose(teachers: Sequence[_Teacher], part: Part, source: str, target: str) -> _Teacher:
    fitting = [each for each in teachers if each.translates(source, target)]
    if len(fitting) != 1:
        raise InputError(
            f"{part.files[0]} is in {language_name(source)}, so it needs one teacher from "
            f"{language_name(source)} to {language_name(target)}, and {len(fitting) or 'none'} of "
            "those given can do that. Check --teacher."
        )
    return fitting[0]


def _stage_for(
    run: Run, teacher: _Teacher, target: str
) -> tuple[Stage[TaughtResult], dict[str, Any]]:
    if not teacher.model:
        program, *words = teacher.command
        paths = [Path(str(shutil.which(program))), *(Path(x) for x in words if x.startswith("/"))]
        return stages.teach_by_command, {
            "command": teacher.command,
            "files": [Input.of(path) for path in paths if path.is_file()],
            "minutes": Unkeyed(run.settings.corpus.teacher_minutes),
        }
    if isinstance(model := teacher.model.model, Release):
        model.check_model()
        return stages.teach_by_release, {
            "model": Input.of(model.model),
            "bundle": Input.of(model.bundle),
        }
    if not importlib.util.find_spec("ctranslate2"):
        raise InputError(
            "A Marian teacher needs CTranslate2. Install it: pip install 'pocketmt[ctranslate2]'"
        )
    return stages.teach_by_marian, {"files": list(map(Input.of, model.files)), "target": target}


def _translate(
    run: Run,
    part: Part,
    text: Result[MonolingualResult],
    target: str,
    teacher: _Teacher,
    results: list[Result],
) -> tuple[Part, Result[PartResult]]:
    stage, arguments = _stage_for(run, teacher, target)
    shards, name = [text[each] for each in text.summary["shards"]], part.files[0].name
    jobs = [
        run.job(stage, f"teach {name}: shard {number}", sentences=shard, **arguments)
        for number, shard in enumerate(shards, 1)
    ]
    log.info("Translating %s into %s.", name, language_name(target))
    taught: list[Result[TaughtResult]] = []
    at_once = max(_FEWEST_AT_ONCE, len(jobs) // _REPORTS)
    for start in range(0, len(jobs), at_once):
        taught += run_independent(jobs[start : start + at_once], run.settings.cluster)
        done = sum(each.summary["sentences"] for each in taught)
        log.info("%d of %d shards, %s sentences.", len(taught), len(jobs), f"{done:,}")
    paired = run.job(
        stages.pair_up,
        f"pair up {name}",
        name=str(part.files[0]),
        shards=[(x, result[TRANSLATIONS_FILE]) for x, result in zip(shards, taught, strict=True)],
        unreadable=text["unreadable.parquet"],
        backwards=target == run.settings.corpus.source,
        notes=text.summary["notes"],
    ).run()
    results += [*taught, paired]
    return replace(part, teacher=teacher.credit), paired
