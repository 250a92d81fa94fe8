"""The word vectors that a release learned."""

import h5py

from pocketmt.contract.text_contract import TextContract
from pocketmt.embeddings.learned import extract_word_vectors
from pocketmt.embeddings.table import WordVectors
from pocketmt.errors import InputError
from pocketmt.models.description import WEIGHTS_FILE, read_description
from pocketmt.release.record import Release
from pocketmt.runtime.manifest import MODEL_FOLDER, TEXT_FILE
from pocketmt.storage.files import damage_explained


def release_vectors(release: Release) -> WordVectors:
    """Read from the weights file itself, since loading Keras would take longer than any query."""
    settings = read_description(release.model)["settings"]
    if not settings["one_hot"] and settings["architecture"] != "marian":
        contract = TextContract.load(release.bundle / MODEL_FOLDER / TEXT_FILE)
        path = release.model / WEIGHTS_FILE
        with damage_explained(path), h5py.File(path) as weights:
            if vectors := extract_word_vectors(contract, weights["embedding/vars/0"]):
                return vectors
    raise InputError(
        f"Release {release.version} has no word vectors: it is one-hot or imported, or no word is "
        "one token. Name another with --release, or give a file with --vectors."
    )
