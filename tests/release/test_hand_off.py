import hashlib
import json
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import fsspec
import pytest

from pocketmt.config.release import ReleaseSettings
from pocketmt.corpus.sources import TATOEBA_SHA256
from pocketmt.errors import InputError, Unreachable
from pocketmt.project.workspace import Workspace
from pocketmt.release.archive import checksum_file
from pocketmt.release.credit import data_credit
from pocketmt.release.git import Repository
from pocketmt.release.publishing import check_destinations, publish_current, take_over_destinations
from pocketmt.release.registry import Registry
from pocketmt.release.upload import Upload
from pocketmt.reports.model_card.card import interface_changes
from pocketmt.runtime.bundle import Bundle
from pocketmt.runtime.verification import verify_bundle


def published(location):
    files, root = fsspec.url_to_fs(location, skip_instance_cache=True)
    latest = json.loads(files.cat_file(f"{root}/latest.json"))
    archive = files.cat_file(f"{root}/{latest['archive']}")
    assert hashlib.sha256(archive).hexdigest() == latest["sha256"]
    assert files.cat_file(f"{root}/{latest['archive']}.sha256").decode()[:64] == latest["sha256"]
    return latest["version"]


@pytest.mark.parametrize("kind", ["folder", "bucket"])
def test_latest_json_follows_promotion_and_rollback(offer, registry, kind, request):
    location = request.getfixturevalue(kind)
    for wrong, expected in ((0, 1), (0, 2), (30, 2)):
        offer(wrong, publish=location)
        publish_current(registry)
        assert published(location) == expected
    offer(30)  # A run without destinations must not make a rollback forget them.
    registry.rollback()
    publish_current(registry)
    assert published(location) == 1


def test_an_upload_that_breaks_off_leaves_the_old_latest_json(offer, registry, folder, monkeypatch):
    offer(publish=folder)
    publish_current(registry)
    offer(publish=folder)
    put = Upload._put

    def break_off(upload, path, *content):
        if path.endswith(".sha256"):
            raise ConnectionResetError
        put(upload, path, *content)

    with monkeypatch.context() as patch, pytest.raises(Unreachable, match="releases publish"):
        patch.setattr(Upload, "_put", break_off)
        publish_current(registry)
    assert published(folder) == 1
    publish_current(registry)
    assert published(folder) == 2


@pytest.mark.parametrize(
    ("there", "cause"),
    [('{"project": "fr-en"}', "project fr-en"), ('{"format_version": 99}', "Upgrade")],
)
def test_another_projects_or_versions_location_is_left_alone(
    offer, registry, tmp_path, there, cause
):
    (tmp_path / "latest.json").write_text(there)
    offer(publish=str(tmp_path))
    with pytest.raises(InputError, match=cause):
        publish_current(registry)


def test_the_highest_git_tag_is_always_the_current_release(offer, registry, tmp_path):
    repository = tmp_path / "model.git"

    def tag_and_release():
        tag = publish_current(registry)["tag"]
        if not (clone := tmp_path / tag).exists():
            subprocess.run(["git", "clone", "-q", "-b", tag, repository, clone], check=True)
        assert verify_bundle(clone) == []
        return tag, Bundle.open(clone).manifest.release

    offer(git=str(repository))
    assert tag_and_release() == tag_and_release() == ("1.1.0", 1)
    offer(git=str(repository))
    assert tag_and_release() == ("1.2.0", 2)
    registry.rollback()
    assert tag_and_release() == ("1.2.1", 1)
    with pytest.raises(InputError, match="not a release of the project experiment"):
        Repository(str(repository), "experiment").published(2)


@pytest.fixture(params=["folder", "bucket", "git"])
def destination(request, tmp_path):
    if request.param == "git":
        return {"git": str(tmp_path / "model.git")}
    return {"publish": request.getfixturevalue(request.param)}


@pytest.fixture
def second(tmp_path):
    """A project of the same name in another workspace."""
    return Registry(Workspace(tmp_path / "second").project("es-en"))


def contents(destination):
    files, root = fsspec.url_to_fs(*destination.values(), skip_instance_cache=True)
    return {path: files.cat_file(path) for path in files.find(root)}


def test_a_second_workspace_publishes_only_by_going_on_from_the_history(
    offer, registry, second, destination
):
    settings = ReleaseSettings(**destination)
    offer(**destination)
    publish_current(registry)
    before = contents(destination)
    with pytest.raises(InputError, match="--continue-published"):
        check_destinations(second, settings)
    for _ in ("with a number that is taken", "with a higher one"):
        offer(to=second, name=_, **destination)
        with pytest.raises(InputError, match="a release 1 that this workspace did not make"):
            publish_current(second)
    assert contents(destination) == before

    take_over_destinations(second, settings)
    publish_current(second)
    after = contents(destination)
    moving = ("latest.json", "refs/heads/releases")
    assert after != before
    assert all(after[path] == before[path] for path in before if not path.endswith(moving))
    second.rollback()
    for refused in (second, registry):
        with pytest.raises(InputError, match="did not make"):
            publish_current(refused)
    assert contents(destination) == after


def test_a_release_whose_number_was_published_elsewhere_is_made_again(
    offer, registry, second, folder
):
    offer(publish=folder)
    publish_current(registry)
    offer(to=second, name="own")
    take_over_destinations(second, ReleaseSettings(publish=folder))
    assert offer(to=second, name="own", publish=folder)["current"] == 2
    publish_current(second)
    assert published(folder) == 2


def test_no_destination_is_written_to_if_another_refuses(offer, registry, second, tmp_path):
    offer(git=str(tmp_path / "model.git"))
    publish_current(registry)
    offer(to=second, git=str(tmp_path / "model.git"), publish=str(tmp_path / "drop"))
    with pytest.raises(InputError, match="did not make"):
        publish_current(second)
    assert not (tmp_path / "drop").exists()


def test_of_two_publishers_at_once_one_wins_whole(offer, registry, second, destination):
    offer(**destination)
    offer(to=second, **destination)
    with ThreadPoolExecutor() as pool:
        attempts = [pool.submit(publish_current, each) for each in (registry, second)]
    assert sorted(each.exception() is None for each in attempts) == [False, True]
    winner, loser = (second, registry) if attempts[0].exception() else (registry, second)
    before = contents(destination)
    publish_current(winner)
    with pytest.raises(InputError, match="did not make"):
        publish_current(loser)
    assert contents(destination) == before


def test_a_bucket_refuses_a_write_that_another_publisher_got_in_before(
    offer, registry, second, bucket
):
    offer(publish=bucket)
    offer(to=second, publish=bucket)
    with pytest.raises(Unreachable):
        Upload(bucket, "es-en").publish(second.get(1), check=lambda _: publish_current(registry))
    assert registry.get(1).archive.read_bytes() in contents({"": bucket}).values()
    assert published(bucket) == 1


def test_a_rollback_is_published_though_the_bad_release_was_deleted(offer, registry, destination):
    for _ in range(2):
        offer(**destination)
        publish_current(registry)
    before = contents(destination)
    shutil.rmtree(registry.folder(2))
    registry.rollback()
    publish_current(registry)
    assert contents(destination) != before


@pytest.mark.parametrize("name", ["latest.json", "*.zip", "*.sha256"])
def test_a_published_file_that_was_cut_short_is_put_back(offer, registry, tmp_path, name):
    offer(publish=str(drop := tmp_path / "drop"))
    publish_current(registry)
    before = contents({"": str(drop)})
    path = next(drop.glob(name))
    path.write_bytes(path.read_bytes()[:40])
    publish_current(registry)
    assert contents({"": str(drop)}) == before


def test_a_zip_that_was_made_again_does_not_replace_the_published_one(offer, registry, folder):
    offer(publish=folder)
    publish_current(registry)
    before, archive = contents({"": folder}), registry.get(1).archive
    shutil.make_archive(str(archive.with_suffix("")), "zip", registry.get(1).bundle)
    checksum_file(archive).unlink()
    with pytest.raises(InputError, match="Copy that zip and its checksum back"):
        publish_current(registry)
    assert contents({"": folder}) == before


def test_the_model_card_credits_the_data_and_says_what_changed(offer, registry):
    offer()
    offer(data_credit="Our own <b>reviews</b>, CC0.")
    first, second = ((each.bundle / "MODEL_CARD.md").read_text() for each in registry.releases())
    assert "**not stated**" in first and "not a test of Apple's runtime" in first
    assert "Our own" in second and "<b>" not in second and "/private" not in second
    assert "inputs and outputs are those of release 1" in second
    assert "Dev chrF against release 1: +0.00" in second


def test_a_changed_input_or_output_is_called_out(tiny_bundle):
    old = Bundle.open(tiny_bundle).manifest
    new = old.model_copy(deep=True)
    new.encoder.inputs[0].shape = [1, 99]
    gone = new.decoder.outputs.pop()
    assert list(interface_changes(old, new)) == [
        f"The decoder output `{gone.name}` is gone.",
        "The encoder input `source_ids` was int32 1×32 and is int32 1×99.",
    ]


def corpus(digest, name="x", credit=None, licence=None):
    return {"name": name, "credit": credit, "licence": licence, "digests": {"file": digest}}


def test_tatoeba_is_credited_by_its_content():
    tatoeba, other = corpus(TATOEBA_SHA256), corpus("other")
    assert data_credit(None, [tatoeba]).endswith("CC BY 2.0.")
    assert data_credit(None, [tatoeba, other]).endswith("other files is not stated.")
    assert data_credit(None, [other]) is None


def test_each_corpus_has_its_own_credit():
    books = [corpus(name, name, "OpenStax.", "CC BY 4.0") for name in ("physics", "maths")]
    assert data_credit(None, [*books, corpus("n", "news", "WMT"), corpus("other")]) == (
        "physics, maths: OpenStax. Licence: CC BY 4.0. news: WMT. Licence: not stated. "
        "The licence of the other files is not stated."
    )
