"""Building a bundle's Swift code over the Core ML stand-in, and comparing it with Python."""

import json
import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from pocketmt.config.release import DecodingSettings
from pocketmt.contract.text_contract import TextContract
from pocketmt.runtime.golden import echo
from pocketmt.runtime.manifest import GOLDEN_FILE, MODEL_FOLDER
from pocketmt.runtime.translator import Translation, Translator
from pocketmt.tokenizers.bpe import FIRST_PIECE

HERE = Path(__file__).resolve().parent
EXAMPLE = HERE.parents[1] / "examples/Reviews"


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=3600, **options)
    assert done.returncode == 0, f"{done.stdout[-8000:]}\n{done.stderr[-8000:]}"
    return done.stdout


def swift_build(package, *options):
    run("swift", "build", "-Xswiftc", "-warnings-as-errors", *options, cwd=package)


def own_folders(scratch):
    """An environment that keeps compiled models out of the user's cache."""
    return os.environ | {"XDG_CACHE_HOME": str(scratch), "CFFIXED_USER_HOME": str(scratch)}


def stand_in_settings(scratch):
    return own_folders(scratch) | {
        "STAND_IN_PYTHON": sys.executable,
        "STAND_IN_SERVER": str(HERE / "stand_in_server.py"),
        "OPENBLAS_NUM_THREADS": "1",
    }


class Harness:
    def __init__(self, bundle, scratch):
        self.package = scratch / "harness"
        shutil.copytree(bundle, self.package, ignore=shutil.ignore_patterns(".build"))
        for folder in ("Sources/ReviewsLogic", "Tests/ReviewsLogicTests"):
            shutil.copytree(EXAMPLE / folder, self.package / folder)
        shutil.copytree(HERE / "harness", self.package, dirs_exist_ok=True)
        swift_build(self.package, "--build-tests")
        self._environment = stand_in_settings(scratch)

    def test(self, suite):
        command = ("swift", "test", "--skip-build", "--filter", suite)
        return run(*command, cwd=self.package, env=self._environment)

    def with_resources_of(self, package, program):
        """A copy of a built program, which looks for a package's resources beside itself."""
        folder = package.parent / "built"
        shutil.copytree(package / MODEL_FOLDER, folder / "PocketMT_PocketMT.resources/Model")
        (tests := folder / "PocketMT_PocketMTTests.resources").mkdir()
        shutil.copy(package / GOLDEN_FILE, tests)
        return shutil.copy(self.package / ".build/debug" / program, folder)

    def test_with_resources_of(self, package, suite):
        program = self.with_resources_of(package, "PocketMTPackageTests.xctest")
        return run(program, suite, env=self._environment)

    def ask(self, command, path, **request):
        driver = self.package / ".build/debug/Driver"
        request = json.dumps({"path": str(path), **request}, ensure_ascii=False)
        return json.loads(run(driver, command, input=request, env=self._environment))

    def translate(self, bundle, texts, count=1, beam=None, glossary=None, languages=None):
        request = {"texts": texts, "count": count, "beam": beam, "glossary": glossary}
        answers = self.ask("translate", bundle, languages=languages, **request)
        return [
            [Translation(*x, tuple(warnings), via) for *x, warnings, via in each]
            for each in answers
        ]

    def text_differences(self, text_file, texts, max_length):
        """For encoding, decoding and splitting, the texts on which Swift and Python differ."""
        contract = TextContract.load(text_file)
        translator = Translator(
            SimpleNamespace(max_length=max_length), contract, DecodingSettings()
        )
        ids = contract.encode_sources(texts)
        return {
            "encode": differences(texts, ids, self.ask("encode", text_file, texts=texts)),
            "decode": self.decoding_differences(text_file, ids),
            "split": differences(
                texts,
                [_described(translator, text) for text in texts],
                self.ask("split", text_file, texts=texts, maxLength=max_length),
            ),
        }

    def decoding_differences(self, text_file, ids):
        python = map(TextContract.load(text_file).decode, ids)
        return differences(ids, python, self.ask("decode", text_file, ids=ids))


def assert_all_ran(output):
    assert re.search(r"Executed [1-9]\d* tests?, with 0 failures", output), output


def assert_same(swift, python):
    def exact(each):
        return each.text, each.was_split, each.was_truncated, each.reliable, each.warnings

    for found, expected in zip(swift, python, strict=True):
        assert list(map(exact, found)) == list(map(exact, expected))
        for one, other in zip(found, expected, strict=True):
            assert one.score == pytest.approx(other.score)
            assert one.confidence == pytest.approx(other.confidence, abs=1e-4)


def differences(inputs, python, swift):
    return [row for row in zip(inputs, python, swift, strict=True) if row[1] != row[2]]


def _described(translator, text):
    lines = []
    for line in translator.splitter.split(text):
        texts = [each.text for each in line.sentences]
        parts = [each.parts for each in line.sentences]
        lines.append([texts, parts, translator.assembler.join(texts), line.ending])
    return [lines, echo(text, translator)]


def random_ids(count, vocabulary_size, seed=0):
    """Half are bytes and special tokens, so most sequences are not valid UTF-8."""
    rng = random.Random(seed)
    sizes = (min(FIRST_PIECE, vocabulary_size), vocabulary_size)
    return [
        [rng.randrange(rng.choice(sizes)) for _ in range(rng.randrange(24))] for _ in range(count)
    ]
