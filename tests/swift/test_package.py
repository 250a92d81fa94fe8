"""The bundle as a Swift package: its own tests, and a program that depends on it."""

import re
import shutil
import subprocess
import sys

import pytest

from tests.stored.archives import ARCHIVES, unpack
from tests.swift.parity import EXAMPLE, HERE, assert_all_ran, own_folders, run, swift_build

ON_A_MAC = sys.platform == "darwin"


@pytest.mark.parametrize(
    "suite",
    ["CoreMLAdapterTests", "LibraryTests", "LoadingTests", "ReviewListTests", "TranslatorTests"],
)
def test_swift_unit_tests_over_the_stand_in(harness, suite):
    assert_all_ran(harness.test(suite))


def test_every_golden_case_passes_over_the_stand_in(harness):
    output = harness.test("Golden")
    assert_all_ran(output)
    assert "PocketMT latency" in output


@pytest.fixture(scope="module")
def unzipped(swift, request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("an app")
    archive = shutil.make_archive(folder / "bundle", "zip", request.getfixturevalue("tiny_bundle"))
    shutil.unpack_archive(archive, folder / "PocketMT")
    return folder / "PocketMT"


def test_an_unzipped_bundle_builds_and_its_tests_say_what_they_skip(unzipped, tmp_path):
    swift_build(unzipped, "--build-tests")
    output = run("swift", "test", "--skip-build", cwd=unzipped, env=own_folders(tmp_path))
    assert re.search("testTextGivesTheSameIdsAsInPython.* passed", output)
    assert ("PocketMT latency" if ON_A_MAC else "This system has no Core ML") in output


def test_a_program_that_depends_on_a_bundle_compiles_and_finds_its_files(unzipped, tmp_path):
    consumer = shutil.copytree(HERE / "consumer", unzipped.parent / "consumer")
    swift_build(consumer)
    output = run(consumer / ".build/debug/Consumer", env=own_folders(tmp_path))
    assert output.startswith("es " if ON_A_MAC else "The bundle is sound")


GIVEN = {
    "translator": "let translator = try await Translator()",
    "review": 'let review = "Me gustó."',
    "folder": 'import Foundation\nlet folder = URL(fileURLWithPath: "bundle")',
    "address": 'import Foundation\nlet address = URL(string: "https://example.org/models")!',
    "publicKey": 'let publicKey = ""',
}


@pytest.fixture(scope="module")
def compiles(harness, tmp_path_factory):
    """Compiles a program that may import PocketMT, the example's logic and the SwiftUI stand-in."""
    scratch, modules = tmp_path_factory.mktemp("examples"), harness.package / ".build/debug/Modules"
    stand_in = HERE / "swiftui_stand_in.swift"
    run("swiftc", "-emit-module", "-module-name", "SwiftUI", stand_in, cwd=scratch)

    def compile_source(source, *flags):
        (scratch / "program.swift").write_text(source, "utf-8")
        flags += ("-swift-version", "6", "-warnings-as-errors", "-I", modules, "-I", scratch)
        done = subprocess.run(
            ["swiftc", "-emit-sil", *flags, "program.swift"], cwd=scratch, stdout=subprocess.DEVNULL
        )
        return done.returncode == 0

    return compile_source


def examples_of(guide):
    """Each example as a program of its own, after the names that it takes as given."""
    for example in re.findall(r"(?s)```swift\n(.*?)```", guide.read_text("utf-8")):
        declared = re.findall(r"(?:let|var) (\w+)", example)
        used = (x for x in GIVEN if re.search(rf"\b{x}\b", example) and x not in declared)
        yield "\n".join(["import PocketMT", *map(GIVEN.get, used), example])


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.name)
def test_the_examples_in_the_guides_of_released_versions_compile(compiles, archive, tmp_path):
    guide = unpack(archive, tmp_path)[0] / "artifacts/projects/es-en/current/bundle/README.md"
    assert len(examples := list(examples_of(guide))) >= 4
    assert all(map(compiles, examples))


def test_the_examples_in_todays_guide_compile(compiles, tiny_bundle):
    assert len(examples := list(examples_of(tiny_bundle / "README.md"))) >= 8
    assert all(map(compiles, examples))


def test_the_example_apps_views_compile_with_an_updater_added_as_they_say(compiles):
    views = (EXAMPLE / "Sources/ReviewsApp/ReviewsApp.swift").read_text("utf-8")
    [updater] = re.findall(r"`(.*ModelUpdater\(.*)`", views)
    before, after = views.split("[ModelUpdater] = []")
    source = f'{before}[ModelUpdater] = [{updater}]{after}{GIVEN["address"]}\nlet key = ""'
    assert compiles(source, "-parse-as-library")


@pytest.mark.slow
def test_the_example_app_builds_beside_a_bundle_as_its_readme_says(unzipped, tmp_path):
    app = shutil.copytree(
        EXAMPLE, unzipped.parent / "Reviews", ignore=shutil.ignore_patterns(".build")
    )
    output = run("swift", "test", cwd=app, env=own_folders(tmp_path))
    assert re.search("testOnlyAReliableTranslationIsShown.* passed", output)
