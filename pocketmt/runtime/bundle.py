"""Opening a bundle on disk, and writing its checksums."""

from dataclasses import dataclass
from pathlib import Path

from pocketmt.decoding.stepper import Stepper
from pocketmt.errors import CheckFailed, InputError
from pocketmt.runtime.checksums import (
    bundle_files,
    damaged_files,
    read_checksums,
    write_checksums,
)
from pocketmt.runtime.manifest import (
    CHECKSUMS_FILE,
    FORMAT_VERSION,
    MANIFEST_FILE,
    MODEL_FOLDER,
    TEXT_FILE,
    Manifest,
)
from pocketmt.runtime.package_stepper import PackageStepper
from pocketmt.storage.files import read_json, require_format, write_json

_ADVICE = "Copy or download the bundle again."


@dataclass(frozen=True)
class Bundle:
    """An exported translator: a Swift package with Core ML packages and a manifest inside."""

    root: Path
    """The Swift package. For a model folder that was copied out of it, that folder."""
    model_folder: Path
    manifest: Manifest

    @classmethod
    def open(cls, path: Path) -> "Bundle":
        """Open a bundle's root or its model folder, and check the model folder's files."""
        root, _ = locate(path)
        model_folder, *others = folders = model_folders(path)
        if others:
            raise InputError(
                f"{path} has several language pairs: {', '.join(x.name for x in folders)}. "
                "Choose one with `translate --source` and `--target`, or with a "
                f"TranslatorLibrary, or give a model's own folder, such as {model_folder}."
            )
        manifest = read_manifest(model_folder)
        # The manifest holds the other files' digests, so check it first.
        faults = _manifest_faults(root, model_folder) or {
            model_folder / name: fault
            for name, fault in damaged_files(model_folder, manifest.digests).items()
        }
        if faults:
            found = "; ".join(f"{file} {fault}" for file, fault in faults.items())
            raise CheckFailed(f"{found}. {_ADVICE}")
        return cls(root, model_folder, manifest)

    @property
    def packages(self) -> tuple[Path, Path]:
        """The paths of the encoder's and the decoder's .mlpackage."""
        encoder, decoder = self.manifest.encoder, self.manifest.decoder
        return self.model_folder / encoder.path, self.model_folder / decoder.path

    @property
    def package_bytes(self) -> int:
        """The size of both packages on disk."""
        return total_bytes(*self.packages)

    def stepper(self) -> Stepper:
        """Load both packages into the NumPy interpreter."""
        return PackageStepper.interpreted(*self.packages)


def seal(root: Path, release: int | None = None) -> None:
    """Set the release number, if one is given, and rewrite the bundle's checksums."""
    if release is not None:
        manifest = read_manifest(root / MODEL_FOLDER).model_copy(update={"release": release})
        write_json(root / MODEL_FOLDER / MANIFEST_FILE, manifest.model_dump())
    write_checksums(root / CHECKSUMS_FILE)


def locate(path: Path) -> tuple[Path, Path]:
    """Return a bundle's root and its model folder, given either one."""
    if (path / MODEL_FOLDER).is_dir() or (path / CHECKSUMS_FILE).is_file():
        return path, path / MODEL_FOLDER
    whole = path.resolve()
    for folder in (whole, whole.parent):
        if whole.is_dir() and folder.match(MODEL_FOLDER):
            root = folder.parents[MODEL_FOLDER.count("/")]
            if (root / CHECKSUMS_FILE).is_file():
                return root, whole
    if (path / TEXT_FILE).is_file() or (path / "encoder.mlpackage").is_dir():
        return path, path
    cause = "is not a bundle's folder" if path.exists() else "does not exist"
    raise InputError(
        f"{path} {cause}. Give the unzipped folder that contains Package.swift and "
        f"{CHECKSUMS_FILE}. `pocketmt releases list` shows the releases."
    )


def model_folders(path: Path) -> list[Path]:
    """A bundle's model folder, or those of a package of several pairs, which are one level down."""
    _, folder = locate(path)
    if (folder / MANIFEST_FILE).exists():
        return [folder]
    return sorted(text.parent for text in folder.glob(f"*/{TEXT_FILE}")) or [folder]


def read_manifest(model_folder: Path) -> Manifest:
    """Read manifest.json. Raises `CheckFailed` if it is missing or damaged."""
    path = model_folder / MANIFEST_FILE
    if not path.is_file():
        raise CheckFailed(f"{path} is missing. {_ADVICE}")
    try:
        content = read_json(path)
        version = content.get("format_version") if isinstance(content, dict) else None
        if not isinstance(version, int):
            raise ValueError("no format version")
        require_format(path, version, FORMAT_VERSION)
        return Manifest.model_validate(content)
    except ValueError as error:
        raise CheckFailed(f"{path} was changed or cut short. {_ADVICE}") from error


def total_bytes(*folders: Path) -> int:
    """The size of the files in these folders, without those that tools leave behind."""
    return sum((each / name).stat().st_size for each in folders for name in bundle_files(each))


def _manifest_faults(root: Path, model_folder: Path) -> dict[Path, str]:
    checksums = root / CHECKSUMS_FILE
    if not checksums.is_file():
        return {}
    name = (model_folder / MANIFEST_FILE).relative_to(root).as_posix()
    try:
        digest = read_checksums(checksums)[name]
    except (ValueError, KeyError):
        return {checksums: "was changed or cut short"}
    return {root / file: fault for file, fault in damaged_files(root, {name: digest}).items()}
