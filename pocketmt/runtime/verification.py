"""Verifying a bundle's checksums and golden cases."""

import tempfile
import zipfile
import zlib
from contextlib import nullcontext
from pathlib import Path

from pocketmt.config.release import DecodingSettings
from pocketmt.contract.text_contract import TextContract
from pocketmt.errors import CheckFailed, InputError
from pocketmt.runtime.bundle import Bundle, locate, model_folders, read_manifest
from pocketmt.runtime.checksums import bundle_files, damaged_files, read_checksums
from pocketmt.runtime.core_ml import core_ml_is_available, core_ml_stepper
from pocketmt.runtime.golden import check_golden
from pocketmt.runtime.manifest import CHECKSUMS_FILE, MANIFEST_FILE, MODEL_FOLDER, TEXT_FILE
from pocketmt.runtime.translator import Translator

_LARGEST_BUNDLE = 4 * 2**30


def engine_name() -> str:
    """What `verify_bundle` runs the packages with on this machine."""
    return "coreml" if core_ml_is_available() else "interpreter"


def verify_bundle(path: Path) -> list[str]:
    """List the problems of a bundle's folder or zip, each naming its file. Empty if it is fine."""
    if path.is_file():
        return _verify_zip(path)
    root, model_folder = locate(path)
    if root == model_folder:
        raise InputError(
            f"{path} is only a model folder, without checksums or golden cases. "
            "Give the whole bundle."
        )
    return _file_problems(root) or [
        problem for folder in model_folders(root) for problem in _golden_problems(root, folder)
    ]


def _verify_zip(path: Path) -> list[str]:
    if path.suffix.lower() != ".zip" and not zipfile.is_zipfile(path):
        raise InputError(f"{path} is not a bundle. Give a bundle's folder, or its zip.")
    with tempfile.TemporaryDirectory() as scratch:
        try:
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > _LARGEST_BUNDLE:
                    raise InputError(f"{path} unzips to more than 4 GiB, so it is not a bundle.")
                archive.extractall(scratch)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
            return [f"{path.name} is damaged or cut short ({error})"]
        roots = [
            folder
            for folder in (Path(scratch), *sorted(Path(scratch).iterdir()))
            if (folder / MODEL_FOLDER).is_dir()
        ]
        if len(roots) != 1:
            raise InputError(f"{path} holds {len(roots)} bundles. Give a zip of exactly one.")
        return [problem.replace(f"{roots[0]}/", "") for problem in verify_bundle(roots[0])]


def _file_problems(root: Path) -> list[str]:
    try:
        sealed = read_checksums(root / CHECKSUMS_FILE)
        faults = damaged_files(root, sealed)
        # Swift compiles whatever it finds, so an added file changes the package too.
        added = set(bundle_files(root)) - set(sealed) - {CHECKSUMS_FILE}
        faults |= dict.fromkeys(sorted(added), f"is not listed in {CHECKSUMS_FILE}")
    except FileNotFoundError:
        faults = {CHECKSUMS_FILE: "is missing"}
    except ValueError:
        faults = {CHECKSUMS_FILE: "was changed or cut short"}

    for folder in model_folders(root):
        prefix = folder.relative_to(root).as_posix()
        manifest_name = f"{prefix}/{MANIFEST_FILE}"
        try:
            # Read it even if its checksum failed, so that a newer format is reported as such.
            digests = read_manifest(folder).digests
        except CheckFailed:
            faults.setdefault(manifest_name, "is missing, changed or cut short")
        else:
            if manifest_name not in faults:
                for name, fault in damaged_files(folder, digests).items():
                    faults.setdefault(f"{prefix}/{name}", fault)
    return [f"{name} {fault}" for name, fault in faults.items()]


def _golden_problems(root: Path, model_folder: Path) -> list[str]:
    try:
        bundle = Bundle.open(model_folder)
        search = bundle.manifest.search
        contract = TextContract.load(bundle.model_folder / TEXT_FILE)
        decoding = DecodingSettings(beam=search.beam, alpha=search.alpha)
        on_a_mac = core_ml_is_available()
        with core_ml_stepper(bundle) if on_a_mac else nullcontext(bundle.stepper()) as stepper:
            pair = None if model_folder == root / MODEL_FOLDER else model_folder.name
            return check_golden(root, Translator(stepper, contract, decoding), pair)
    except CheckFailed as error:
        return [str(error)]
