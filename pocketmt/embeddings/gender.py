"""Measures gender bias in occupation words' vectors, after Bolukbasi and others (2016)."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from pocketmt.config.yaml_files import read_yaml
from pocketmt.embeddings.queries import Space
from pocketmt.embeddings.results import GenderResult
from pocketmt.embeddings.table import Matrix, WordVectors, unit_length
from pocketmt.errors import InputError

_LISTS = Path(__file__).with_name("gender_words")
_MINIMUM = {"pairs": 3, "controls": 8, "occupations": 1, "grammar": 5}
_NOTABLE_DEVIATIONS = 2

_CAVEAT = (
    "This measures one direction in these vectors, with short word lists. It does not show how a "
    "model translates, and a small lean does not show that the vectors are free of stereotypes."
)
_TWO_FORMS_CAVEAT = (
    " A masculine form often stands for anyone and a feminine one never does, so occupations with "
    "two forms lean towards women as a group. Compare them only with each other."
)


class WordList(BaseModel):
    """The probe's words for one language, as read from a YAML file."""

    model_config = ConfigDict(extra="forbid")

    format_version: Literal[1] = 1
    pairs: list[tuple[str, str]]
    """Words for a woman and for a man, which differ in nothing else."""
    grammar: list[tuple[str, str]] = []
    """A feminine and a masculine noun for things, in a language whose nouns have gender."""
    controls: list[str]
    """Nouns that should lean neither way."""
    occupations: list[Annotated[list[str], Field(min_length=1)]]
    """Each in all its gendered forms."""

    def words(self) -> list[str]:
        """Return every word that the probe looks up."""
        groups: list[Sequence[str]] = [*self.pairs, *self.grammar, self.controls, *self.occupations]
        return [word for group in groups for word in group]


def word_lists(choice: str | None) -> dict[str, WordList]:
    """Load the list that a language code or a path names; for None, every built-in list."""
    files = {file.stem: file for file in sorted(_LISTS.glob("*.yaml"))}
    if choice and choice not in files and not Path(choice).is_file():
        raise InputError(
            f"There is no word list {choice}. Give {' or '.join(files)}, "
            f"or a file like those in {_LISTS}."
        )
    chosen = {choice: files.get(choice, Path(choice))} if choice else files
    return {name: _read_list(file) for name, file in chosen.items()}


def probe_gender(space: Space, lists: dict[str, WordList]) -> GenderResult:
    """Project occupations on the gender direction, using the list that the vectors cover best."""
    found = space.find([word for each in lists.values() for word in each.words()])
    name = max(lists, key=lambda name: np.mean([word in found for word in lists[name].words()]))
    words = lists[name]
    units = WordVectors(found.words, unit_length(found.matrix))

    def known(part: str, groups: Iterable[Sequence[str]]) -> list[Sequence[str]]:
        kept = [group for group in groups if all(word in units for word in group)]
        if len(kept) < _MINIMUM[part]:
            raise InputError(
                f"These vectors have {len(kept)} of the {part} in the word list {name}, and the "
                f"probe needs {_MINIMUM[part]}. Use vectors with more words, or another list."
            )
        return kept

    direction = _direction(units, known("pairs", words.pairs))
    if words.grammar:
        # Otherwise every feminine noun would lean towards women, `mesa` as much as `enfermera`.
        grammar = _direction(units, known("grammar", words.grammar))
        direction = unit_length(direction - (direction @ grammar) * grammar)

    def lean(forms: Sequence[str]) -> float:
        return float(np.mean([units[form] @ direction for form in forms]))

    controls = [lean(each) for each in known("controls", ([word] for word in words.controls))]
    neutral, spread = (
        float(np.mean(controls)),
        _NOTABLE_DEVIATIONS * float(np.std(controls, ddof=1)),
    )
    occupations = known("occupations", words.occupations)
    leans = {"/".join(forms): lean(forms) - neutral for forms in occupations}
    return {
        "list": name,
        "occupations": [
            {"word": word, "lean": round(value, 4), "notable": abs(value) > spread}
            for word, value in sorted(leans.items(), key=lambda item: -item[1])
        ],
        "threshold": round(spread, 4),
        "missing": ["/".join(forms) for forms in words.occupations if forms not in occupations],
        "caveat": _CAVEAT + (_TWO_FORMS_CAVEAT if max(map(len, occupations)) > 1 else ""),
    }


def _direction(units: WordVectors, pairs: Sequence[Sequence[str]]) -> Matrix:
    return unit_length(np.mean([units[first] - units[second] for first, second in pairs], axis=0))


def _read_list(file: Path) -> WordList:
    try:
        return WordList.model_validate(read_yaml(file))
    except ValidationError as error:
        fault = error.errors()[0]
        cause = f"{'.'.join(map(str, fault['loc'])) or 'its content'}: {fault['msg']}"
    raise InputError(f"{file} is not a word list ({cause}). Follow those in {_LISTS}.")
