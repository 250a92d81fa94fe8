"""No byte of a bundle or of its zip comes from the machine, or spells a rare word."""

import dataclasses
import re
import shutil
import socket
import sys
import zipfile
from pathlib import Path

import pytest

from pocketmt.config.loading import setting_names
from pocketmt.export import swift_package
from pocketmt.reports.model_card.card import model_card
from pocketmt.system.resources import resource
from tests.commands import pocketmt, starter_pairs, tiny_workspace, write_corpus
from tests.tokenizers.words import write_treebank


def found_in(bundle, archive, secrets):
    """The files that hold each secret, in their name or content."""
    contents = {
        str(path.relative_to(bundle)): path.read_bytes()
        for path in bundle.rglob("*")
        if path.is_file()
    }
    with zipfile.ZipFile(archive) as file:
        contents |= {each.filename: file.read(each) + each.extra for each in file.infolist()}
    assert len(contents) > 80
    return [
        (secret, name)
        for name, content in contents.items()
        for secret in secrets
        if secret.lower().encode() in (name.encode() + content).lower()
    ]


def of_the_machine(folder):
    folders = [folder.parent, resource("ios").parent, Path(sys.prefix), Path(sys.base_prefix)]
    host = socket.gethostname()
    # A short name could be any word.
    names = [host] if len(host) > 9 and host.lower() != "localhost" else []
    return [*(f"{each}/" for each in folders), *names, "site-packages", "conversion.py"]


def test_a_release_holds_nothing_of_the_machine(offer, registry, tmp_path):
    offer()
    [release] = registry.releases()
    assert found_in(release.bundle, release.archive, ["/private/", *of_the_machine(tmp_path)]) == []
    assert found_in(release.bundle, release.archive, ["source_ids"])


def test_the_card_shows_no_path_or_address_whichever_setting_holds_it(offer, registry):
    offer()
    [release] = registry.releases()

    def having(value, digest):
        lineage = release.record.lineage
        settings = dict(lineage.settings)
        for section, _, key in (name.partition(".") for name in setting_names()):
            if key:
                settings[section] = settings[section] | {key: value}
        lineage = lineage.model_copy(update={"settings": settings, "data": {str(value): digest}})
        record = release.record.model_copy(update={"lineage": lineage})
        return dataclasses.replace(release, record=record)

    old = having("/home/zelda/old.conllu", "0a" * 32)
    for value in ("/home/zelda/new", "C:\\zelda", "s3://zelda/x", "git@zelda:x", ["/zelda/a"]):
        assert "zelda" not in model_card(having(value, "1b" * 32), old)
    changed = model_card(having("/home/zelda/old.conllu", "1b" * 32), old)
    assert re.search(
        r"`text.tagger` \| a file \(SHA-256 0a0a0a0a\) \| a file \(SHA-256 1b", changed
    )
    assert "text.tagger" not in model_card(having("/moved.conllu", "0a" * 32), old)


def test_only_sources_are_taken_from_the_swift_package(tmp_path, monkeypatch):
    ios = shutil.copytree(
        resource("ios"), tmp_path / "ios", ignore=shutil.ignore_patterns(".build")
    )
    (ios / "Sources/PocketMT/.Translator.swift.swp").write_text("zelda@laptop")
    monkeypatch.setattr(swift_package, "resource", lambda name: ios)
    swift_package.copy_swift_package(tmp_path / "bundle")
    names = {path.name for path in (tmp_path / "bundle").rglob("*.*")}
    assert {"Package.swift", "README.md", "Translator.swift"} <= names
    assert ".Translator.swift.swp" not in names


@pytest.mark.slow
def test_two_real_runs_with_files_in_their_settings(tmp_path):
    settings = {
        "text.tokenizer": "word",
        "text.tagger": str(write_treebank(tmp_path / "zelda-1.conllu")),
        "embeddings.vectors": str(tmp_path / "zelda.vec"),
        "evaluation.test_sets.extra": str(write_corpus(tmp_path / "zelda.tsv", starter_pairs(20))),
        "export.word_embedding": True,
        "release.publish": str(tmp_path / "zelda-published"),
    }
    (tmp_path / "zelda.vec").write_text("la 1 0 0\nel 0 1 0\nes 0 0 1\nno 1 1 0\n")
    folder = tiny_workspace(tmp_path, **settings)
    named = [(f"Wojtkiewicz: {a}", f"Wojtkiewicz: {b}") for a, b in starter_pairs(3)]
    write_corpus(folder / "data/raw/zelda-names.tsv", named * 20)
    pocketmt(folder, "run")
    other = write_treebank(tmp_path / "zelda-2.conllu")
    other.write_text(other.read_text("utf-8").replace("Ella", "Él"), "utf-8")
    pocketmt(folder, "run", f"--set=text.tagger={other}")

    bundles = sorted(folder.glob("artifacts/projects/*/releases/*/bundle"))
    assert len(bundles) == 2 and "text.tagger" in (bundles[1] / "MODEL_CARD.md").read_text("utf-8")
    for bundle in bundles:
        [archive] = bundle.parent.glob("*.zip")
        assert (bundle / "WordEmbedding/dictionary.json").is_file()
        assert found_in(bundle, archive, ["zelda", "wojtk", *of_the_machine(tmp_path)]) == []
