"""The files in `.prefect/`: who may read them, and what happens when they are damaged."""

import json
import os
import stat

import pytest

from pocketmt.project.workspace import Workspace
from pocketmt_prefect.connection import _server_of_up
from pocketmt_prefect.home import load_or_create_secret, make_home, read_secret, secret_file
from pocketmt_prefect.up_state import UpState, up_lock
from tests.commands import pocketmt_json

DAMAGE = {
    "missing": lambda path: path.unlink(),
    "empty": lambda path: path.write_bytes(b""),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:9]),
    "binary": lambda path: path.write_bytes(b"\xff\x00" * 27),
    "another shape": lambda path: path.write_text("[]"),
    "too open": lambda path: path.chmod(0o644),
}
API = "http://127.0.0.1:4200/api"


@pytest.fixture
def place(tmp_path):
    previous = os.umask(0)
    make_home(Workspace(tmp_path))
    yield Workspace(tmp_path)
    os.umask(previous)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_a_secret_is_private_kept_and_unlike_another(place, tmp_path):
    secret = load_or_create_secret(place)
    assert (mode(place.prefect_home), mode(secret_file(place))) == (0o711, 0o600)
    assert load_or_create_secret(place) == secret
    make_home(other := Workspace(tmp_path / "other"))
    assert load_or_create_secret(other) != secret


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_secret_is_never_used_and_is_replaced(place, damage):
    old = load_or_create_secret(place)
    DAMAGE[damage](secret_file(place))
    make_home(place)
    assert read_secret(place) is None
    new = load_or_create_secret(place)
    assert new != old
    assert (read_secret(place), len(new), mode(secret_file(place))) == (new, len(old), 0o600)


def test_the_files_of_an_earlier_version_are_closed_to_others(place):
    for name in ("prefect.db", "server.log", "up.json"):
        (place.prefect_home / name).touch(0o666)
    place.prefect_home.chmod(0o777)
    make_home(place)
    modes = [mode(place.prefect_home / name) for name in ("", "prefect.db", "server.log")]
    assert modes == [0o711, 0o600, 0o600]
    assert mode(place.prefect_home / "up.json") & stat.S_IROTH


@pytest.mark.parametrize("damage", ["empty", "cut short", "binary", "another shape", "bad time"])
def test_a_damaged_state_file_still_shows_that_up_is_down(place, damage):
    state, path = UpState(api=API, dashboard=API), place.prefect_home / "up.json"
    state.save(place)
    wrong = json.dumps(state.model_dump() | {"next": [{"deployment": "a", "time": "soon"}]})
    DAMAGE.get(damage, lambda path: path.write_text(wrong))(path)
    [problem] = pocketmt_json(place.root, "status")["problems"]
    assert problem["message"] == "`pocketmt up` is not running, so nothing will run."


def test_the_secret_goes_only_to_the_running_server_that_it_belongs_to(place):
    secret = load_or_create_secret(place)
    with up_lock(place):
        UpState(api=API, dashboard=API, answering=True).save(place)
        assert _server_of_up(place, None, None).password is None
        UpState(api=API, dashboard=API, answering=True, uses_secret=True).save(place)
        for named in (None, API, "http://localhost:4200/api/"):
            found = _server_of_up(place, named, "another password")
            assert (found.api, found.password) == (API, secret)
        for named in ("http://127.0.0.1:4201/api", "http://prefect.example:4200/api", "http://["):
            assert _server_of_up(place, named, None) is None
    assert _server_of_up(place, API, None) is None
