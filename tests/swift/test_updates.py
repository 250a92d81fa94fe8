"""The Swift updater, against what the Python publisher wrote. After each case a model translates.

Release 1 and release 2 are different models that an earlier pocketmt made. The built-in model is
the harness's own, which has no release number, so "load" answers None for it.
"""

import gzip
import hashlib
import itertools
import json
import shutil
import subprocess
import time
import uuid
from types import SimpleNamespace

import pytest

from pocketmt.release.package import write_package
from pocketmt.release.signing import SigningKey
from pocketmt.runtime.manifest import GOLDEN_FILE, MANIFEST_FILE, MODEL_FOLDER
from pocketmt.system.resources import resource
from tests.pairs import current, workspace_of_pairs
from tests.release.signed import add_release, announced, edit_json, publish, stored_registries
from tests.swift.parity import HERE, run
from tests.swift.updating import Device, serving

UPDATE = "update.json"


def wrong_logits(bundle):
    cases = json.loads((bundle / GOLDEN_FILE).read_bytes())["logits"]
    cases[0]["logits"][0] += 1
    edit_json(bundle / GOLDEN_FILE, logits=cases, translations=[])


def wrong_translation(bundle):
    edit_json(bundle / GOLDEN_FILE, translations=[{"text": "Hola.", "translation": "\0"}])


def newer_model(bundle):
    edit_json(bundle / MODEL_FOLDER / MANIFEST_FILE, format_version=99)


@pytest.fixture(scope="module")
def published(harness, tiny_bundle, tmp_path_factory):
    """Copies of one destination as it was after each of a series of events, by name."""
    root = tmp_path_factory.mktemp("published")
    registry, words = stored_registries(root)
    keys = {name: SigningKey.create(root / f"{name}.pem").public for name in ("old", "new")}

    def keep(name, signers=("old",), project=registry):
        publish(project, root / name, *(root / f"{each}.pem" for each in signers))

    keep("another project", project=words)
    keep("before 1")
    keep("1", ("old", "new"))
    add_release(registry, words.get(1).bundle)
    keep("2")
    keep("2 by both keys", keys)
    keep("2 by the new key", ("new",))
    registry.rollback()
    keep("back to 1")
    add_release(registry, tiny_bundle)
    keep("3")
    for edit in (wrong_logits, wrong_translation, newer_model):
        add_release(registry, edit=edit)
        keep(edit.__name__)
    models = {number: str(registry.get(number).bundle / MODEL_FOLDER) for number in (1, 2, 3)}
    return SimpleNamespace(root=root, keys=keys, models=models)


@pytest.fixture
def server(published):
    with serving(published.root / "2") as server:
        yield server


def new_device(harness, published, server, home):
    return Device(harness, home, url=server.url, keys=[published.keys["old"]], project="es-en")


@pytest.fixture
def fresh(harness, published, server, tmp_path):
    """An app that has downloaded nothing."""
    return new_device(harness, published, server, tmp_path / "an app")


@pytest.fixture(scope="module")
def home_with_release_1(harness, published, tmp_path_factory):
    with serving(published.root / "1") as server:
        device = new_device(harness, published, server, tmp_path_factory.mktemp("installed"))
        assert device.run("bundleURL", "update") == [None, "switched(release: 1)"]
    return device.home


@pytest.fixture
def device(fresh, home_with_release_1):
    """An app that has downloaded release 1, and whose server has release 2."""
    shutil.copytree(home_with_release_1, fresh.home)
    return fresh


def weights(server):
    files = announced(server.folder)["files"]
    return "files/" + next(each["digest"] for each in files if each["path"].endswith("weight.bin"))


def assert_refused(device, error, kept=("1",)):
    compiled = device.compiled()
    with device.launch() as app:
        assert error in app("update")
        assert device.kept() == list(kept) and device.compiled() == compiled
        assert app("load") == 1


def test_an_update_a_rollback_and_a_replay(device, server, published):
    first = device.compiled()
    with device.launch() as app:
        assert app("update") == "switched(release: 2)"
        assert device.kept() == ["2"]
        assert len(first) == len(device.compiled()) == 2 and not first & device.compiled()
        server.requests.clear()
        assert app("load") == 2 and not server.requests
        assert app("update") == "upToDate" and server.requests == [UPDATE]

        server.folder = published.root / "back to 1"
        assert app("update") == "switched(release: 1)"
        # The translator that is still loaded keeps its compiled models.
        assert len(device.compiled()) == 4 and app("translate") == 2
    server.folder = published.root / "2"
    assert_refused(device, "replayed")


def changed(handler, content):
    handler.reply(bytes([content[0] ^ 1]) + content[1:])


def cut_short(handler, content):
    handler.reply(content[: len(content) // 2], len(content))


def cut_short_with_no_length(handler, content):
    handler.begin()
    handler.wfile.write(content[: len(content) // 2])


def endless(handler, content):
    handler.begin()
    while True:
        handler.wfile.write(content)


def compressed_and_huge(handler, content):
    handler.begin(**{"Content-Encoding": "gzip"})
    handler.wfile.write(gzip.compress(bytes(5_000_000)))


def edited(handler, content):
    handler.reply(content.replace(b'\\"release\\":2', b'\\"release\\":7'))


def newer(handler, content):
    handler.reply(json.dumps({"format_version": 2}).encode())


def login_page(handler, content):
    handler.reply(b"<html>Sign in to the Wi-Fi</html>")


def not_found(handler, content):
    handler.send_error(404)


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("file", "fault", "error"),
    [
        ("weights", changed, "damagedFile"),
        ("weights", cut_short, "downloadFailed"),
        ("weights", endless, "tooLarge"),
        (UPDATE, endless, "tooLarge"),
        (UPDATE, edited, "not signed with a key"),
        slow("weights", cut_short_with_no_length, "damagedFile"),
        slow("weights", compressed_and_huge, "tooLarge"),
        slow("weights", not_found, "HTTP 404"),
        slow(UPDATE, cut_short, "downloadFailed"),
        slow(UPDATE, login_page, "damagedFile"),
        slow(UPDATE, newer, "newerFormat"),
    ],
)
def test_a_bad_reply_is_refused(device, server, file, fault, error):
    server.faults[file if file == UPDATE else weights(server)] = fault
    assert_refused(device, error)


@pytest.mark.parametrize(
    ("served", "error"),
    [
        ("2 by the new key", "not signed with a key"),
        ("another project", "otherProject"),
        ("newer_model", "manifest.json has format version 99"),
        slow("before 1", "replayed"),
    ],
)
def test_a_bad_release_is_refused(device, server, published, served, error):
    server.folder = published.root / served
    assert_refused(device, error)
    if served == "newer_model":
        assert weights(server) not in server.requests


@pytest.mark.parametrize(
    ("served", "error"),
    [("wrong_logits", "its logits differ"), slow("wrong_translation", "its translation differs")],
)
def test_a_release_that_fails_its_golden_case_is_downloaded_once(
    device, server, published, served, error
):
    server.folder = published.root / served
    assert_refused(device, error, kept=("1", "pending"))
    server.requests.clear()
    assert error in device.run("update")[0] and server.requests == [UPDATE]
    server.folder = published.root / "back to 1"
    assert device.run("update") == ["upToDate"] and device.kept() == ["1"]


def test_a_download_that_could_not_be_tried_is_tried_again(device, server):
    [cache] = {each.parent for each in device.compiled()}
    shutil.rmtree(cache)
    cache.write_text("No model can be compiled into a file.")
    assert "modelFailed" in device.run("update")[0]
    cache.unlink()
    server.requests.clear()
    assert device.run("update") == ["switched(release: 2)"] and server.requests == [UPDATE]
    assert device.kept() == ["2"]


def test_a_redirect_is_followed_only_on_the_same_host(device, server, published):
    def redirect(address):
        server.faults[UPDATE] = lambda handler, _: handler.begin(302, Location=address)

    server.folder = published.root / "1"
    with serving(server.folder) as other:
        redirect(f"{other.url}/{UPDATE}")
        assert_refused(device, "redirected to another host")
        assert other.requests == []
    (server.folder / "moved.json").write_bytes((server.folder / UPDATE).read_bytes())
    redirect("/models/moved.json")
    assert device.run("update") == ["upToDate"]


def test_a_full_disk(device):
    """The downloads are on a real file system with room for half of the new release."""
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"]).returncode:
        pytest.skip("no mount namespace can be made here, so a full disk was not tried")
    script = (
        'cp -a "$0" "$0.copy" && mount -t tmpfs tmpfs "$0" && cp -a "$0.copy/." "$0" && '
        'mount -o remount,size=$(($(du -sk "$0" | cut -f1) + 100))k "$0" && exec "$@"'
    )
    wrapper = ("unshare", "-rm", "sh", "-c", script, device.downloads)
    refusal, release = device.run("update", "load", wrapper=wrapper)
    assert refusal.startswith("storageFailed") and release == 1


def test_a_kill_during_a_download_leaves_what_the_next_launch_removes(device, server):
    server.faults[weights(server)] = server.stall
    with device.launch() as app:
        app("start")
        assert server.stalled.wait(300)
        app.kill()
    assert len(device.kept()) == 2
    assert device.run("load") == [1] and device.kept() == ["1"]


@pytest.mark.slow
def test_a_kill_before_each_change_to_the_disk(device, home_with_release_1, tmp_path):
    library = tmp_path / "kill_at_step.so"
    run("clang", "-shared", "-fPIC", "-o", library, HERE / "kill_at_step.c")
    loaded = []
    for step in itertools.count(1):
        shutil.rmtree(device.home)
        shutil.copytree(home_with_release_1, device.home)
        environment = {"LD_PRELOAD": str(library), "KILL_AT_STEP": str(step)}
        if device.run("update", environment=environment) != ["died"]:
            break
        loaded += device.run("load")
        assert device.kept() in (["1"], ["1", "pending"], ["2"]), step
        assert device.kept()[0] == str(loaded[-1]), step
    assert set(loaded) == {1, 2} and loaded == sorted(loaded)


def test_updates_take_turns_and_can_be_cancelled(device, server):
    server.faults[weights(server)] = server.stall
    with device.launch() as app:
        app("start")
        assert server.stalled.wait(300)
        app("start")
        for _ in ("the one that waits", "the one that downloads"):
            assert "CancellationError" in app("cancel")
        assert device.kept() == ["1"] and app("load") == 1

        server.requests.clear()
        server.resume.set()
        app("start"), app("start")
        assert {app("finish"), app("finish")} == {"switched(release: 2)", "upToDate"}
        assert server.requests.count(weights(server)) == 1


def test_the_built_in_release_wins_unless_it_is_older_or_was_rolled_back(device, server, published):
    def with_built_in(number, *commands):
        return device.run(*commands, builtIn=[published.models[number]])

    # A new version of the app brings release 2, while release 1 is downloaded.
    assert with_built_in(2, "bundleURL", "load") == [None, 2] and device.kept() == []
    assert with_built_in(2, "update") == ["upToDate"] and server.requests == [UPDATE]

    shutil.rmtree(device.downloads)
    server.folder = published.root / "1"
    assert "olderThanBuiltIn" in with_built_in(2, "update")[0]
    server.folder = published.root / "back to 1"
    assert "olderThanBuiltIn" in with_built_in(3, "update")[0]
    assert with_built_in(2, "update", "load") == ["switched(release: 1)", 1]
    assert with_built_in(3, "bundleURL") == [None]


def test_a_key_can_be_replaced_and_what_a_dropped_key_signed_goes_with_it(
    device, server, published
):
    old, new = published.keys.values()
    assert device.run("update") == ["switched(release: 2)"]
    assert device.run("bundleURL", keys=[new]) == [None]
    server.folder = published.root / "2 by both keys"
    assert device.run("update", keys=[old]) == device.run("update", keys=[new]) == ["upToDate"]
    server.folder = published.root / "2 by the new key"
    assert device.run("update", keys=[old, new]) == ["upToDate"]


@pytest.mark.slow
def test_a_download_that_is_damaged_later_falls_back_and_is_fetched_again(
    device, server, published
):
    server.folder = published.root / "1"
    next(device.downloads.rglob("weight.bin")).write_bytes(b"")
    assert device.run("load", "update", "load") == [None, "switched(release: 1)", 1]


@pytest.mark.slow
def test_a_library_follows_the_updater_and_keeps_what_it_may_load_again(device, server, published):
    with device.launch() as app:
        assert app("library") == 1
        assert app("update") == "switched(release: 2)" and device.kept() == ["1", "2"]
        assert app("unload") and app("translate") == 1
        assert app("library") == 2
    assert device.run("library", builtIn=[published.models[3]]) == [3] and device.kept() == []


def test_each_pair_of_a_package_has_its_own_downloads(device, published, tmp_path):
    reverse = shutil.copytree(published.models[3], tmp_path / "en-es")
    edit_json(reverse / MANIFEST_FILE, source_language="en", target_language="es")
    package = {"builtIn": [str(reverse), published.models[1]]}
    compiled = device.compiled()
    [refusal, url] = device.run("update", "bundleURL", source="en", target="es", **package)
    assert "is for es-en (es → en), not es-en (en → es)" in refusal and url is None
    assert device.kept() == ["1"] and device.compiled() == compiled
    assert "both `from:` and `to:`" in device.run("update", project="shop", **package)[0]
    assert device.run("update", source="es-MX", target="en", **package) == ["switched(release: 2)"]
    # Release 1's download is gone, but the built-in model needs what was compiled from it.
    assert device.kept() == ["2"] and device.compiled() > compiled


def test_one_pair_of_a_package_is_updated_and_rolled_back(
    harness, fresh, server, published, tiny_bundle, tmp_path
):
    releases = current(workspace_of_pairs(tmp_path, tiny_bundle), "es-en", "en-fr")
    write_package(releases, package := tmp_path / "PocketMT")
    fresh.program = harness.with_resources_of(package, "UpdatingApp")
    with fresh.launch() as app:
        assert app("update") == "switched(release: 2)" and app("library") == 2
        assert app("each pair") == {"en → fr": 1, "es → en": 2}
        server.folder = published.root / "back to 1"
        assert app("update") == "switched(release: 1)" and app("library") == 1
    assert fresh.run("bundleURL", "load") == [None, 1] and fresh.kept() == []


def test_compiled_models_that_nothing_has_loaded_for_a_month_are_removed(device, server, published):
    server.folder, used = published.root / "1", device.compiled()
    cache = min(used).parent
    today, index = int(time.time() / 86400), cache / "last-use.json"
    old, recent, unlisted = (f"{digit * 64}.mlmodelc" for digit in "abc")
    left_by_a_kill, not_ours = str(uuid.uuid4()).upper(), "the app's own.mlmodelc"
    idle = {old: 31, recent: 28, left_by_a_kill: 31, not_ours: 31}
    for name in (*idle, unlisted):
        (cache / name).mkdir()
    idle |= {path.name: 99 for path in used}
    index.write_text(json.dumps({name: today - days for name, days in idle.items()}))
    assert device.run("load", "drop", "update") == [1, True, "upToDate"]
    kept = {*used, cache / recent, cache / unlisted}
    assert set(cache.iterdir()) == {*kept, index, cache / not_ours}
    assert json.loads(index.read_bytes()).keys() == {path.name for path in kept}


@pytest.mark.slow
def test_a_release_of_today_installs_in_the_default_folder(fresh, server, published):
    server.folder = published.root / "3"
    *answers, url = fresh.run("load", "update", "load", "bundleURL", directory=None)
    assert answers == [None, "switched(release: 3)", 3]
    assert url.startswith(str(fresh.home)) and "/UpdatingApp/PocketMT/es-en.es-en/3-" in url


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"keys": []}, "44 characters"),
        ({"keys": ["c2hvcnQ="]}, "44 characters"),
        ({"url": "file:///models"}, "https://"),
        ({"project": "../es-en"}, "not a project's name"),
        ({"source": "es"}, "both `from:` and `to:`"),
        ({"project": "en-es"}, "both `from:` and `to:`"),
    ],
)
def test_a_wrong_argument_is_named(fresh, server, settings, cause):
    assert cause in fresh.run("update", **settings)[0] and server.requests == []


def test_without_cryptokit_digests_are_right_and_no_signature_passes(harness, tmp_path):
    sources = resource("ios") / "Sources/PocketMT"
    files = ("Files/SHA256.swift", "Updates/TrustedKeys.swift", "Updates/UpdateError.swift")
    (tmp_path / "main.swift").write_text(
        "import Foundation\n"
        "for count in 0..<130 { print(sha256(Data(repeating: 97, count: count))) }\n"
        "let keys = try TrustedKeys([Data(count: 32).base64EncodedString()])\n"
        "do { print(try keys.signed(Data(), signatures: [])) } catch { print(error) }\n"
    )
    run("swiftc", "main.swift", *(sources / name for name in files), "-o", "check", cwd=tmp_path)
    *digests, refusal = run(tmp_path / "check").splitlines()
    assert digests == [hashlib.sha256(b"a" * count).hexdigest() for count in range(130)]
    assert refusal.startswith("CryptoKit is not available")


def test_the_example_app_uses_its_download_and_reports_each_check(device, server):
    server.faults[UPDATE] = lambda handler, _: handler.send_error(503)
    with device.launch() as app:
        assert app("example launch") == ["", 1] and not server.requests
        status, release = app("example update")
        assert "could not be downloaded" in status and release == 1
        server.faults.clear()
        assert app("example update") == ["Now using release 2.", 2]
        assert app("example update") == ["Up to date.", 2]
