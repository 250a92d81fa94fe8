"""Which files are the two halves of one corpus."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path, PurePath

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus import naming
from pocketmt.corpus.languages import best_labels, is_language, is_main_region
from pocketmt.corpus.naming import BILINGUAL, KEYED, Slot
from pocketmt.errors import InputError

Group = tuple[str, ...]
"""A file alone; or a source and a target, and perhaps the app's file in its default language and
the other files of their Android folders."""
AreHalves = Callable[[str, str], bool]
"""Whether two files' content allows them to be paired, as that of two tables of pairs does not."""

OTHER_LANGUAGE = "it is for another language or region"
_NOT_STRINGS = "it has no language in its name, and no file to pair with"
_LINES = (None, "aligned")
_ROLE_WORD = re.compile(r"(?<![a-z])(?:(src|source)|ref|reference|tgt|trg|target)(?![a-z])(?!.*/)")


def group_files(
    names: Sequence[str],
    settings: CorpusSettings,
    are_halves: AreHalves,
    named: Collection[str] = (),
) -> tuple[list[Group], dict[str, str]]:
    """Group the files. Also return those that are left out, each with the reason.

    Files that the user `named` are left out only for being in other languages.
    """
    groups = _find_pairs_of_sets(names, settings, are_halves)
    if settings.format in ("aligned", *KEYED) and len(names) == 2 and not groups:
        groups = {names[0]: tuple(names)}
    taken = {name for group in groups.values() for name in group}
    alone = [name for name in names if name not in taken]
    left_out = dict.fromkeys(_other_languages(alone, taken, settings), OTHER_LANGUAGE)
    unrelated = [x for x in alone if x not in named and _is_configuration(x, settings)]
    if len({*unrelated, *left_out}) < len(names):
        left_out = dict.fromkeys(unrelated, _NOT_STRINGS) | left_out
    groups |= {name: (name,) for name in alone if name not in left_out}
    return [groups[name] for name in names if name in groups], left_out


def can_pair(name: str, settings: CorpusSettings) -> bool:
    """Whether files of this one's format may hold one language each."""
    tables = () if settings.format or settings.columns else ("jsonl", "tsv", "csv")
    return _format(name, settings) in (*_LINES, *KEYED, *BILINGUAL, *tables)


def varying_parts(path: Path, settings: CorpusSettings) -> set[Path]:
    """The file, or the folders above it, whose names would differ for its other half."""
    slots = naming.slots(str(path), settings)
    found = {path.parents[x.after.count("/") - 1] if "/" in x.after else path for x in slots}
    if _format(str(path), settings) in KEYED:
        # It may be in the default language.
        found.add(path.parent if path.parent.name.lower() in ("values", "base.lproj") else path)
    return found


def find_groups(
    names: Iterable[str], others: Iterable[str], settings: CorpusSettings, are_halves: AreHalves
) -> dict[str, Group]:
    """The group that each of `names` forms with its counterparts among `others`, if any."""

    def marks(name: str, opposite: bool) -> list[tuple[str, int]]:
        slots = list(naming.slots(name, settings))
        own = [(key(slot), slot.side ^ opposite) for slot in slots for key in _SAME_FOLDER]
        defaults = [(default, opposite) for default in naming.default_names(name, settings)]
        return [*own, *defaults, (_folded(name), not opposite)]

    index = defaultdict(list)
    for other in others:
        for mark in marks(other, opposite=False):
            index[mark].append(other)
    found = {}
    for name in names:
        relatives = dict.fromkeys(x for mark in marks(name, opposite=True) for x in index[mark])
        for group in _find_pairs([name, *relatives], settings, are_halves).values():
            if name in group:
                found[name] = group
    return found


def _by_role(slot: Slot) -> str:
    """`x-src.en` goes with `x-ref.es`, even if there is an `x-src.es`, which is other text."""
    return _ROLE_WORD.sub(lambda word: f"<{bool(word[1]) == bool(slot.side)}>", _by_path(slot))


def _by_path(slot: Slot) -> str:
    # Shopify marks the main language's file as `en.default.json`.
    return re.sub(r"\.yaml$", ".yml", slot.pattern.casefold().replace("*.default.", "*."))


def _by_file_name(slot: Slot) -> str:
    """Downloads, for one, lie in a folder each."""
    return "" if "/" in slot.after else PurePath(_by_path(slot)).name


def _by_role_in_file_name(slot: Slot) -> str:
    """WMT keeps its sources and its references in a folder each."""
    return _by_file_name(slot) and PurePath(_by_role(slot)).name


_SAME_FOLDER = (_by_role, _by_path)


def _find_pairs_of_sets(
    names: Sequence[str], settings: CorpusSettings, are_halves: AreHalves
) -> dict[str, Group]:
    """Like `_find_pairs`, but the files of an Android folder go together, whatever their names."""
    sets: dict[str, list[str]] = defaultdict(list)
    for name in sorted(names, key=lambda name: name != naming.resource_set(name, settings)):
        sets[naming.resource_set(name, settings)].append(name)
    found = _find_pairs(list(sets), settings, lambda *x: are_halves(*(sets[each][0] for each in x)))
    groups = (
        (*(sets[x][0] for x in group), *(other for x in group for other in sets[x][1:]))
        for group in found.values()
    )
    return {group[0]: group for group in groups}


def _find_pairs(
    names: Sequence[str], settings: CorpusSettings, are_halves: AreHalves
) -> dict[str, Group]:
    """Match files whose names differ only in the language. The keys are the source files."""
    slots = {x: list(naming.slots(x, settings)) for x in names if can_pair(x, settings)}
    by_folded = {_folded(name): name for name in slots}

    def default_of(name: str, key: Callable[[Slot], str], pattern: str) -> str | None:
        """A folder further up, such as `shop-es`, says nothing about `values` or `Base.lproj`."""
        own = (naming.default_name(slot) for slot in slots[name] if key(slot) == pattern)
        found = (by_folded.get(x) for x in own if x and x in naming.default_names(name, settings))
        return next(filter(None, found), None)

    groups: dict[str, Group] = {}
    taken: set[str] = set()
    for key in (*_SAME_FOLDER, _by_role_in_file_name, _by_file_name):
        similar: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for name in (x for x in slots if x not in taken):
            # Two apps in one folder have catalogues of the same name.
            if key in _SAME_FOLDER or len(names) == 2 or _format(name, settings) in _LINES:
                for slot in filter(key, slots[name]):
                    similar[key(slot)][slot.label].append(name)
        for pattern, by_label in similar.items():
            sides = _candidates(by_label, settings)
            defaults = (default_of(name, key, pattern) for name in sides[0] + sides[1])
            default = next(filter(None, defaults), None)
            if default and (lacking := [x for x in sides if len(x) != 1]):
                min(lacking, key=len)[:] = [default]
            if not all(sides) or taken & {*sides[0], *sides[1], default}:
                continue
            group = sides[0][0], sides[1][0]
            if not are_halves(*group):
                continue
            if len(sides[0]) == len(sides[1]) == 1:
                groups[group[0]] = (*group, default) if default and default not in group else group
                taken.update(groups[group[0]])
                if _format(group[0], settings) not in _LINES or _ROLE_WORD.search(group[0]):
                    # Otherwise es-MX and en-GB would give the same strings again.
                    taken.update(*by_label.values())
            elif key in _SAME_FOLDER:
                raise InputError(
                    f"{', '.join(sides[0] + sides[1])} could be paired in more than one way. "
                    "Give the exact tags with --source and --target, such as es-MX."
                )
    return groups


def _candidates(by_label: dict[str, list[str]], settings: CorpusSettings) -> list[list[str]]:
    """The files that could be the source, and those that could be the target."""
    sides = []
    for side, labels in enumerate(best_labels(by_label, settings.source, settings.target)):
        labels = labels or [label for label in by_label if naming.ROLES.get(label) == side]
        if not re.search("[-_]", (settings.source, settings.target)[side]):
            # `spa` is as exact as `es`, and so wins over `spa-MX`.
            labels = [label for label in labels if label.isalpha()] or labels
        if labels and _format(by_label[labels[0]][0], settings) not in _LINES:
            labels = list(filter(is_main_region, labels)) or labels
        sides.append([name for label in labels for name in by_label[label]])
    return sides


def _other_languages(
    alone: Sequence[str], paired: Iterable[str], settings: CorpusSettings
) -> list[str]:
    """Find the files that differ from a pair only in language, such as x.de beside x.es."""

    def surroundings(names: Iterable[str]) -> set[tuple[str, str]]:
        return {(x.before, x.after) for name in names for x in naming.slots(name, settings)}

    of_pairs = surroundings(paired)
    of_any = of_pairs | surroundings(name for name in alone if naming.format_of(name) == "po")

    def is_other(name: str) -> bool:
        plain, is_ours = naming.uncompressed(name), naming.sides(name, settings)
        labels = [
            plain[len(before) : len(plain) - len(after)]
            for before, after in (of_pairs if is_ours else of_any)
            if plain.startswith(before) and plain.endswith(after)
        ]
        if of_pairs and not is_ours:
            labels += re.findall(r"/([^/]+)\.lproj/[^/]+$", plain)
        return any("/" not in x and is_language(x.partition("@")[0]) for x in labels)

    return list(filter(is_other, alone))


def _is_configuration(name: str, settings: CorpusSettings) -> bool:
    """A project is full of XML, YAML and properties that are not its strings."""
    kind = None if settings.format else naming.format_of(name)
    if kind == "android" and not PurePath(name).parent.name.lower().startswith("values-"):
        return True
    return kind in ("android", "yaml", "properties") and not naming.sides(name, settings)


def _format(name: str, settings: CorpusSettings) -> str | None:
    return settings.format or naming.format_of(name)


def _folded(name: str) -> str:
    return naming.uncompressed(name).casefold()
