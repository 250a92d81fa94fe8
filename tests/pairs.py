"""Several language pairs without more training.

`qaa`, a code for private use, is English with each word spelled backwards.
"""

import re
import shutil
from functools import cache

from pocketmt.contract.text_contract import TextContract
from pocketmt.project.workspace import Workspace
from pocketmt.release.record import Release
from pocketmt.release.registry import Registry
from pocketmt.runtime.bundle import Bundle, seal
from pocketmt.runtime.checksums import digest_files
from pocketmt.runtime.manifest import MANIFEST_FILE, MODEL_CARD_FILE, MODEL_FOLDER, TEXT_FILE
from pocketmt.storage.files import read_json, write_json
from pocketmt.vocabulary.source_text import learn_source_rules
from tests.commands import starter_pairs
from tests.stored.archives import ARCHIVES, unpack


def backwards(text):
    def reverse(word):
        return word[0][::-1].capitalize() if word[0].istitle() else word[0][::-1]

    return re.sub("[A-Za-z]+", reverse, text)


def corpus(source, target, rows=3000):
    pairs = (row for row in starter_pairs(rows) if len(row) == 2)
    sides = ({"es": es, "en": en, "qaa": backwards(en)} for es, en in pairs)
    return [(each[source[:3].strip("-")], each[target[:3].strip("-")]) for each in sides]


@cache
def _source_rules(source, target):
    return learn_source_rules(corpus(source, target), (source, target))._asdict()


def contract_for(bundle, source, target):
    """The bundle's tokens, with the word lists and number formats of another pair."""
    contract = TextContract.load(bundle / MODEL_FOLDER / TEXT_FILE)
    return contract.changed(short_inputs=[], **_source_rules(source, target))


def relabel(model_folder, source, target):
    manifest = read_json(model_folder / MANIFEST_FILE)
    digests = digest_files(model_folder, but=MANIFEST_FILE)
    changes = {"source_language": source, "target_language": target, "digests": digests}
    write_json(model_folder / MANIFEST_FILE, manifest | changes)


def model_for(bundle, source, target, parent):
    """A model folder that reads the source language rightly, though what it writes is nonsense."""
    folder = shutil.copytree(Bundle.open(bundle).model_folder, parent / f"{source}-{target}")
    contract_for(bundle, source, target).save(folder / TEXT_FILE)
    relabel(folder, source, target)
    return folder


def add_project(root, name, bundle, source, target):
    """Add to the stored workspace a project whose current release is `bundle`, relabelled."""
    projects = root / "artifacts/projects"
    shutil.copytree(projects / "es-en", projects / name, symlinks=True)
    old = Registry(Workspace(root).project(name)).require_current()
    shutil.rmtree(old.bundle)
    shutil.copytree(bundle, old.bundle)
    relabel(old.bundle / MODEL_FOLDER, source, target)
    (old.bundle / MODEL_CARD_FILE).write_text(f"# The card of {name}\n")
    seal(old.bundle, 1)
    Release(old.folder, old.record.model_copy(update={"source": source, "target": target})).save()


def workspace_of_pairs(folder, bundle):
    """`es-en` and `words` as the first version released them, and `bundle` as `en-fr`."""
    root, _ = unpack(ARCHIVES[0], folder)
    add_project(root, "en-fr", bundle, "en", "fr")
    return root


def current(root, *projects):
    return {name: Registry(Workspace(root).project(name)).require_current() for name in projects}


ROUTES = [
    ("es:en", "es", "en", "es:en"),
    ("es:en", "es-MX", "en_GB", "es:en"),
    ("es:en", "ES_mx.UTF-8", "en-US-u-ca-gregory", "es:en"),
    ("es:en", "spa", "eng", "es:en"),
    ("spa:eng", "es-419", "en", "spa:eng"),
    ("es:en-GB", "es", "en", "es:en-GB"),
    ("es:en-GB es:en-US", "es", "en", "es:en-US"),
    ("es:en es:en-GB", "es", "en_GB", "es:en-GB"),
    ("es:en-GB es:en", "es", "en-AU", "es:en"),
    ("es-419:en es-ES:en", "es-AR", "en", "es-419:en"),
    ("zh:en", "zh-Hans-CN", "en", "zh:en"),
    ("zh:en", "zh-Hant", "en", ""),
    ("zh:en", "zh_TW", "en", ""),
    ("zh:en zh-Hant:en", "zh-HK", "en", "zh-Hant:en"),
    ("zh-TW:en", "zh", "en", ""),
    ("zh-Hans:en", "zh-Hans-HK", "en", "zh-Hans:en"),
    ("en:sr", "en", "sr-Latn", ""),
    ("no:he", "nb-NO", "iw", "no:he"),
    ("tl:en", "fil", "en", "tl:en"),
    ("qaa:en", "qaa", "en", "qaa:en"),
    ("Spanish:English", "spanish", "english", "Spanish:English"),
    ("pt-BR:pt-PT", "pt", "pt-PT", "pt-BR:pt-PT"),
    ("pt-BR:pt-PT", "pt-PT", "pt-BR", ""),
    ("es:en", "en", "es", ""),
    ("en:es", "", "es", ""),
    ("en:es", "und", "es", ""),
    ("en:es es:en", "es", "es-MX", ""),
    ("en:fr es:en", "es-MX", "fr-CA", "es:en en:fr"),
    ("en:fr es:en es:fr-CA", "es", "fr", "es:fr-CA"),
    ("de:fr en:fr es:de es:en", "es", "fr", "es:en en:fr"),
    ("es:zh zh-Hant:fr", "es", "fr", ""),
    ("en:zh-Hant zh:en", "zh", "zh-TW", "zh:en en:zh-Hant"),
    ("de:fr en:de es:en", "es", "fr", ""),
]
"""The pairs at hand, a source and a target, and the pairs that serve them."""
