"""One Swift package from several projects."""

import re
import shutil
import subprocess

import pytest

from pocketmt.errors import CheckFailed, InputError, Unreachable
from pocketmt.release.git import PackageRepository, Repository
from pocketmt.release.package import write_package
from pocketmt.runtime.bundle import seal
from pocketmt.runtime.library import TranslatorLibrary
from pocketmt.runtime.manifest import CHECKSUMS_FILE, GOLDEN_FILE, MODEL_FOLDER
from pocketmt.runtime.translator import Translator
from pocketmt.runtime.verification import verify_bundle
from pocketmt.storage.files import folder_digests, read_json, write_json
from pocketmt_cli.console import err
from pocketmt_cli.languages import open_library
from tests.commands import pocketmt, pocketmt_json
from tests.pairs import add_project, current, workspace_of_pairs

VERSIONS = {"es-en": 1, "en-fr": 1}


def git(*arguments):
    return subprocess.run(["git", *arguments], check=True, capture_output=True, text=True).stdout


@pytest.fixture(scope="module")
def root(tiny_bundle, tmp_path_factory):
    return workspace_of_pairs(tmp_path_factory.mktemp("pairs"), tiny_bundle)


@pytest.fixture(scope="module")
def made(root):
    return pocketmt_json(root, "package", "es-en", "en-fr", "--output=PocketMT", "--git=app.git")


@pytest.fixture
def package(root, made, tmp_path):
    return shutil.copytree(root / "PocketMT", tmp_path / "PocketMT")


def test_a_package_has_one_runtime_and_each_releases_model_and_card(root, made, package):
    assert made["tag"] == "1.1.0"
    assert made["models"][1] == {"project": "en-fr", "source": "en", "target": "fr", "release": 1}
    assert pocketmt_json(root, "verify", package)["ok"]
    assert (package / "Sources/PocketMT/Pairs/TranslatorLibrary.swift").exists()
    for name, release in current(root, *VERSIONS).items():
        model, card = package / MODEL_FOLDER / name, f"ModelCards/{name}.md"
        assert folder_digests(model) == folder_digests(release.bundle / MODEL_FOLDER)
        assert (package / card).read_bytes() == (release.bundle / "MODEL_CARD.md").read_bytes()
        assert f"({card})" in (package / "MODEL_CARD.md").read_text()
    then = read_json(root / "expected.json")["es-en"]["translations"]
    found = TranslatorLibrary(package).translator("es-MX", "en").translate_many(then)
    assert [each.text for each in found] == list(then.values())


def test_the_command_pivots_between_the_projects_of_a_workspace(root, package):
    result = pocketmt(root, "translate", "--source=es", "--target=fr", "La casa es grande.")
    expected = TranslatorLibrary(package).translator("es", "fr").translate("La casa es grande.")
    assert result.stdout == f"{expected.text}\n"
    assert "goes through en" in result.stderr and "Project words" not in result.stderr


def test_of_several_projects_for_one_pair_the_one_in_use_translates(tiny_bundle, tmp_path):
    def chosen():
        with err.capture() as said:
            open_library(None, root, None)
        return re.findall(r"Project (\S+),", said.get())

    root = workspace_of_pairs(tmp_path, tiny_bundle)
    add_project(root, "starter", tiny_bundle, "es", "en")
    (root / "pocketmt.yaml").write_text("projects: {words: }")
    assert chosen() == ["en-fr", "words"]
    (root / "pocketmt.yaml").unlink()
    for left in (["en-fr", "words"], ["en-fr", "starter"]):
        shutil.rmtree(root / "artifacts/projects" / chosen()[1])
        assert chosen() == left


def test_verification_names_the_pair_that_is_wrong(package):
    golden = read_json(package / GOLDEN_FILE)
    golden["pairs"]["es-en"]["decodings"][0]["text"] = "Something else"
    write_json(package / GOLDEN_FILE, golden)
    seal(package)
    [problem] = verify_bundle(package)
    assert problem.startswith(f"{GOLDEN_FILE}, es-en: ")

    (package / MODEL_FOLDER / "en-fr/text.json").unlink()
    assert verify_bundle(package) == [f"{MODEL_FOLDER}/en-fr/text.json is missing"]


def test_two_projects_of_one_pair_are_refused(root, tmp_path):
    result = pocketmt(root, "package", "es-en", "words", "--output", tmp_path / "out", status=2)
    assert "es-en and words both translate es → en" in result.stderr
    assert not (tmp_path / "out").exists()


def test_a_damaged_release_is_not_packaged(root, tmp_path):
    copy = shutil.copytree(root, tmp_path / "copy", symlinks=True)
    releases = current(copy, "words")
    (releases["words"].bundle / "MODEL_CARD.md").write_text("No credit")
    with pytest.raises(CheckFailed, match=r"MODEL_CARD\.md is not as released"):
        write_package(releases, tmp_path / "out")


def test_an_earlier_package_is_replaced_and_what_tools_keep_in_it_stays(root, package):
    git("init", package)
    write_package(current(root, "words"), package)
    assert (package / ".git/HEAD").exists() and verify_bundle(package) == []
    assert [each.name for each in (package / MODEL_FOLDER).iterdir()] == ["es-en"]
    then = read_json(root / "expected.json")["words"]["translations"]
    assert [x.text for x in Translator.load(package).translate_many(then)] == list(then.values())


@pytest.fixture
def unverified(monkeypatch):
    """Running the golden cases is most of the time that packaging takes."""
    monkeypatch.setattr("pocketmt.release.package.verify_bundle", lambda _: [])


def test_an_interrupted_package_is_finished(root, package, unverified):
    whole = folder_digests(package)
    (package / CHECKSUMS_FILE).unlink()
    shutil.rmtree(package / "Tests")
    write_package(current(root, *VERSIONS), package)
    assert folder_digests(package) == whole


@pytest.mark.parametrize("what", ["a folder", "a file", "a bundle", "an edit", "an addition"])
def test_what_it_did_not_write_is_never_changed(root, package, tmp_path, unverified, what):
    output = package if what.startswith("an") else tmp_path / "mine"
    if what == "a bundle":
        shutil.copytree(current(root, "en-fr")["en-fr"].bundle, output)
    elif what == "a file":
        output.write_text("Mine")
    else:
        output.mkdir(exist_ok=True)
        (output / ("notes.txt" if what == "an addition" else "README.md")).write_text("Mine")
    before = folder_digests(tmp_path)
    with pytest.raises(InputError, match="a new or empty folder"):
        write_package(current(root, "es-en"), output)
    assert folder_digests(tmp_path) == before


def test_a_checkout_that_converts_line_ends_keeps_the_digests(root, made, tiny_bundle, tmp_path):
    def changed_by_a_checkout(repository, original):
        shutil.rmtree(clone := tmp_path / "clone", ignore_errors=True)
        git("clone", "-c", "core.autocrlf=true", repository, clone)
        return folder_digests(original).items() - folder_digests(clone).items()

    assert not changed_by_a_checkout(root / "app.git", root / "PocketMT")
    # The first version's bundles had no .gitattributes.
    for name, release in current(root, "en-fr", "es-en").items():
        Repository(str(tmp_path / name), name).publish(release, check=lambda _: None)
        assert bool(changed_by_a_checkout(tmp_path / name, release.bundle)) == (name == "es-en")


def test_each_new_package_gets_the_next_tag_and_may_not_drop_a_pair(package, tmp_path):
    repository = PackageRepository(str(tmp_path / "app.git"))
    assert [repository.publish(package, VERSIONS) for _ in range(2)] == ["1.1.0", "1.1.0"]
    (package / "README.md").write_text("Another runtime")
    with pytest.raises(InputError, match="has en-fr, which apps would lose"):
        repository.publish(package, {"es-en": 2})
    assert repository.publish(package, VERSIONS | {"es-en": 2}) == "1.2.0"
    assert git("-C", repository.location, "log", "--format=%s", "releases").splitlines() == [
        "Package of en-fr 1, es-en 2",
        "Package of en-fr 1, es-en 1",
    ]


def test_a_package_and_a_project_do_not_share_a_repository(root, package, tmp_path):
    release, own = current(root, "es-en")["es-en"], str(tmp_path / "own.git")
    Repository(own, "es-en").publish(release, check=lambda _: None)
    with pytest.raises(InputError, match="a repository of its own"):
        PackageRepository(own).publish(package, VERSIONS)
    with pytest.raises(InputError, match="not a release of the project"):
        Repository(str(root / "app.git"), "es-en").published(1)
    with pytest.raises(Unreachable, match=r"The package was written, but git.*Check --git"):
        PackageRepository(str(package)).publish(package, VERSIONS)
