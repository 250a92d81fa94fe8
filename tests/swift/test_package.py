"""The bundle as a Swift package: its own tests, and a program that depends on it."""

import re
import shutil
import sys

import pytest

from tests.swift.parity import HERE, own_folders, run, swift_build

ON_A_MAC = sys.platform == "darwin"


def assert_all_ran(output):
    assert re.search(r"Executed [1-9]\d* tests?, with 0 failures", output), output


@pytest.mark.parametrize("suite", ["CoreMLAdapterTests", "LoadingTests", "TranslatorTests"])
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
