"""One Swift package from the releases of several projects."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from pocketmt.errors import CheckFailed, InputError
from pocketmt.export.swift_package import copy_swift_package
from pocketmt.release.record import Release
from pocketmt.runtime import golden
from pocketmt.runtime.bundle import read_manifest, seal
from pocketmt.runtime.checksums import bundle_files, digest_files, read_checksums
from pocketmt.runtime.manifest import (
    CHECKSUMS_FILE,
    GOLDEN_FILE,
    MANIFEST_FILE,
    MODEL_CARD_FILE,
    MODEL_CARDS_FOLDER,
    MODEL_FOLDER,
)
from pocketmt.runtime.pairs import LanguagePair, LanguageTag
from pocketmt.runtime.verification import verify_bundle
from pocketmt.storage.files import (
    atomic_file,
    file_digest,
    full_disk_explained,
    read_json,
    write_json,
)


def pair_name(release: Release) -> str:
    """What a release's model folder and model card are called in a package, such as `es-en`."""
    return f"{release.record.source}-{release.record.target}"


def write_package(releases: Mapping[str, Release], output: Path) -> None:
    """Make `output` a package of these releases, by project. It is verified first."""
    _require_distinct_pairs(releases)
    with _built(sorted(releases.values(), key=pair_name)) as package:
        _install(package, output)


def _require_distinct_pairs(releases: Mapping[str, Release]) -> None:
    owners: dict[tuple[LanguageTag, LanguageTag], str] = {}
    for project, release in releases.items():
        pair = LanguagePair(release.record.source, release.record.target)
        if (owner := owners.setdefault(pair.tags, project)) != project:
            raise InputError(
                f"The projects {owner} and {project} both translate {pair}, and a package has "
                "one model for each pair. Leave out one of them."
            )


@contextmanager
def _built(releases: list[Release]) -> Iterator[Path]:
    with TemporaryDirectory() as scratch:
        root = Path(scratch)
        with full_disk_explained(root):
            copy_swift_package(root)
            for release in releases:
                _add(release, root)
            cases = {pair_name(each): read_json(each.bundle / GOLDEN_FILE) for each in releases}
            write_json(
                root / GOLDEN_FILE, {"format_version": golden.FORMAT_VERSION, "pairs": cases}
            )
            (root / MODEL_CARD_FILE).write_text(_index_card(releases), "utf-8")
            seal(root)
        if problems := verify_bundle(root):
            raise CheckFailed(
                f"The package fails verification, so it was not written: {'; '.join(problems)}."
            )
        yield root


def _add(release: Release, root: Path) -> None:
    release.require_intact_bundle()
    name, model = pair_name(release), release.bundle / MODEL_FOLDER
    listed = [MANIFEST_FILE, *read_manifest(model).digests]
    copies = {root / MODEL_FOLDER / name / file: model / file for file in listed}
    copies[root / MODEL_CARDS_FOLDER / f"{name}.md"] = release.bundle / MODEL_CARD_FILE
    for copy, original in copies.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, copy)


def _index_card(releases: list[Release]) -> str:
    lines = [
        "# Translators",
        "",
        "Each model's card gives its scores, its limits, and the licences and credit of its data.",
        "They all apply to this package. A translation through a third language was not scored.",
        "",
        "| From | To | Release | Packages | Card |",
        "| --- | --- | --- | --- | --- |",
    ]
    for release in releases:
        record, card = release.record, f"{pair_name(release)}.md"
        size = f"{record.export['package_bytes'] / 1e6:.2f} MB"
        link = f"[{card}]({MODEL_CARDS_FOLDER}/{card})"
        lines.append(f"| {record.source} | {record.target} | {release.version} | {size} | {link} |")
    return "\n".join(lines) + "\n"


def _install(package: Path, output: Path) -> None:
    """Change only files that an earlier package listed, so that `.git` and `.build` survive.

    The checksums go last, so the same command finishes what an interrupted one began.
    """
    if output.exists() and not output.is_dir():
        raise InputError(f"{output} is a file. Give --output a new or empty folder.")
    if (output / MODEL_FOLDER / MANIFEST_FILE).exists():
        raise InputError(
            f"{output} holds one release's bundle, so nothing was changed. "
            "Move it away, or give --output a new or empty folder."
        )
    new = digest_files(package, but=CHECKSUMS_FILE)
    new[CHECKSUMS_FILE] = file_digest(package / CHECKSUMS_FILE)
    earlier = _earlier_package(output)
    present = {}
    for name in bundle_files(output) if output.exists() else ():
        path = output / name
        present[name] = file_digest(path) if path.is_file() and not path.is_symlink() else ""
        if present[name] not in (new.get(name), earlier.get(name)):
            raise InputError(
                f"{path} is not as `pocketmt package` wrote it, so nothing was changed. "
                "Move that file away, or give --output a new or empty folder."
            )
    with full_disk_explained(output):
        for name in present.keys() - new.keys():
            (output / name).unlink()
            with suppress(OSError):
                for folder in Path(name).parents[:-1]:
                    (output / folder).rmdir()
        for name, digest in new.items():
            if present.get(name) != digest:
                with atomic_file(output / name) as scratch:
                    shutil.copyfile(package / name, scratch)


def _earlier_package(folder: Path) -> dict[str, str]:
    """The digests of the package in `folder`. Anything else has none."""
    try:
        listed = read_checksums(folder / CHECKSUMS_FILE)
    except (OSError, ValueError):
        return {}
    if GOLDEN_FILE not in listed:
        return {}
    return listed | {CHECKSUMS_FILE: file_digest(folder / CHECKSUMS_FILE)}
