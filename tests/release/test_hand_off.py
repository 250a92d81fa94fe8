import hashlib
import json
import subprocess

import fsspec
import pytest

from pocketmt.corpus.sources import TATOEBA_SHA256
from pocketmt.errors import InputError, Unreachable
from pocketmt.release import publishing
from pocketmt.release.credit import data_credit
from pocketmt.release.git import push_tag
from pocketmt.release.publishing import publish_current
from pocketmt.reports.model_card import interface_changes
from pocketmt.runtime.bundle import Bundle
from pocketmt.runtime.verification import verify_bundle


@pytest.fixture
def bucket(monkeypatch):
    from moto.server import ThreadedMotoServer

    (server := ThreadedMotoServer("127.0.0.1", 0, verbose=False)).start()
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.get_host_and_port()[1]}")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "test")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "test")
    fsspec.filesystem("s3", skip_instance_cache=True).mkdir("models")
    yield "s3://models/es-en"
    server.stop()


@pytest.fixture
def folder(tmp_path):
    return str(tmp_path / "drop")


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
    put = publishing._put

    def break_off(files, path, content):
        if path.endswith(".sha256"):
            raise ConnectionResetError
        put(files, path, content)

    with monkeypatch.context() as patch, pytest.raises(Unreachable, match="releases publish"):
        patch.setattr(publishing, "_put", break_off)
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
        push_tag(registry.get(2), "experiment", str(repository))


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


def test_tatoeba_is_credited_by_its_content():
    assert data_credit(None, [TATOEBA_SHA256]).endswith("CC BY 2.0.")
    assert data_credit(None, [TATOEBA_SHA256, "other"]).endswith("other files is not stated.")
    assert data_credit(None, ["other"]) is None
