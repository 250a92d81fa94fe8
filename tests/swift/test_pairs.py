"""Several language pairs in Swift, against Python."""

import json
import re
import shutil
import sys

import pytest

from pocketmt.export.probes import EDGE_CASE_TEXTS, sentences_in
from pocketmt.release.package import write_package
from pocketmt.runtime.library import TranslatorLibrary
from pocketmt.runtime.manifest import GOLDEN_FILE, MODEL_FOLDER
from pocketmt.storage.files import read_json
from tests.commands import TINY, pocketmt, write_corpus
from tests.pairs import ROUTES, backwards, corpus, current, model_for, workspace_of_pairs
from tests.swift.parity import (
    HERE,
    assert_all_ran,
    assert_same,
    run,
    stand_in_settings,
    swift_build,
)
from tests.text.strings import marked_up, random_strings


def test_tags_choose_the_same_models(harness):
    requests = [[source, target, *pairs.split()] for pairs, source, target, _ in ROUTES]
    found = harness.ask("route", "", routes=requests)
    assert [(*case[:3], route) for case, route in zip(ROUTES, found, strict=True)] == ROUTES


@pytest.fixture(scope="module")
def models(harness, tiny_bundle, tmp_path_factory):
    root = tmp_path_factory.mktemp("models")
    for pair in (("es", "en-GB"), ("en", "qaa")):
        model_for(tiny_bundle, *pair, root / MODEL_FOLDER)
    return root


def test_the_same_language_is_detected(harness, models):
    texts = [each for language in ("es", "en", "fr", "zh") for each in sentences_in(language)]
    texts += [*map(backwards, sentences_in("en")), *EDGE_CASE_TEXTS, *random_strings(100)]
    texts += [text for text, _ in marked_up(30)]
    python = list(map(TranslatorLibrary(models).detect_language, texts))
    assert set(python) >= {"es", "en", "qaa", None}
    assert harness.ask("detect", models, texts=texts) == python


def test_a_pivot_translates_alike(harness, models):
    texts = [
        "La película de Very es <b>larga</b>.",
        "Xiomara ve la casa el 03/04/2020.",
        "The movie is very long.",
        "Mi perro es viejo. Eht eivom si yrev gnol.\nФильм очень длинный.",
        "{n, plural, other {La casa de Very}}",
        "Película",
        "",
    ]
    terms = {"película": "big picture"}
    python = TranslatorLibrary(models).translator("es", "qaa").with_glossary(terms)
    swift = harness.translate(models, texts, 2, glossary=terms, languages=["es-MX", "qaa"])
    assert_same(swift, python.n_best_many(texts, 2))
    assert [best.pivot_language for best, *_ in swift] == ["en-GB"] * len(texts)


def test_a_packages_own_tests_cover_an_old_and_a_new_release(harness, tiny_bundle, tmp_path):
    releases = current(workspace_of_pairs(tmp_path, tiny_bundle), "es-en", "en-fr")
    write_package(releases, package := tmp_path / "PocketMT")
    output = harness.test_with_resources_of(package, "PocketMTTests.GoldenTextTests")
    assert_all_ran(output)
    assert re.findall(r"PocketMT, (.*): \d+ texts", output) == ["en → fr", "es → en"]


def core_ml_stand_in(folder):
    """Build flags that give an unchanged package a Core ML to import."""
    if sys.platform == "darwin":
        return []
    sources = (HERE / "harness/Sources/CoreMLStandIn").glob("*.swift")
    flags = ("-emit-library", "-static", "-emit-module", "-module-name", "CoreML")
    run("swiftc", *flags, *sources, cwd=folder)
    return ["-Xswiftc", f"-I{folder}", "-Xlinker", f"-L{folder}", "-Xlinker", "-lCoreML"]


@pytest.mark.slow
def test_a_program_uses_three_trained_pairs_from_one_package(swift, tmp_path):
    pairs = [("es", "en"), ("en", "es"), ("en", "qaa")]
    for source, target in pairs:
        rows = corpus(source, target, 6000)
        path = write_corpus(tmp_path / f"{source}-{target}.tsv", rows, (source, target))
        settings = TINY | {"training.steps": 600, "model.width": 48}
        flags = [f"--set={name}={x}" for name, x in settings.items() if name != "ablation.steps"]
        pocketmt(tmp_path, "run", "--corpus", path, "--source", source, "--target", target, *flags)
    pocketmt(tmp_path, "package", *map("-".join, pairs), "--output=PocketMT")
    package, settings = tmp_path / "PocketMT", stand_in_settings(tmp_path / "caches")
    pocketmt(tmp_path, "verify", package)

    flags = core_ml_stand_in(tmp_path)
    output = run("swift", "test", *flags, cwd=package, env=settings)
    assert_all_ran(output)
    assert output.count("logits differ by at most") == len(pairs)

    consumer = shutil.copytree(HERE / "consumer", tmp_path / "consumer")
    swift_build(consumer, "--product", "Pairs", *flags)
    library, golden = TranslatorLibrary(package), read_json(package / GOLDEN_FILE)["pairs"]
    for source, target in [("es-MX", "en"), ("en_GB", "es"), ("es", "qaa")]:
        cases = golden["-".join(library.route(source, target)[0])]
        texts = [each["text"] for each in cases["translations"]] + sentences_in(source)[:10]
        program = consumer / ".build/debug/Pairs"
        found = json.loads(run(program, source, target, *texts, env=settings))
        assert found["pairs"] == ["en → es", "en → qaa", "es → en"]
        assert "several language pairs" in found["withoutLanguages"]
        python = library.translator(source, target).translate_many(texts)
        assert found["results"] == [
            [each.text, "en" if target == "qaa" else None, library.detect_language(text)]
            for text, each in zip(texts, python, strict=True)
        ]
