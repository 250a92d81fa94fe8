"""The dashboard, in a real browser."""

import io
import shutil
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from matplotlib.image import imread

from tests.commands import PROGRAM, tiny_workspace
from tests.server.conftest import HOSTILE
from tests.server.processes import is_alive, started, wait_for

playwright = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not installed")


@pytest.fixture(scope="module")
def browser():
    # Whatever a page asks for, this browser can reach nothing but loopback.
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=[only_loopback])


def log_in(page, address, password):
    page.goto(address)
    page.locator("input[type=password]").fill(password)
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Deployments").first.wait_for()


@pytest.fixture
def page(browser, up):
    """It fails its test by asking for anything from elsewhere, or by opening a dialog."""
    page = browser.new_page(base_url=up.address, viewport={"width": 1400, "height": 900})
    page.set_default_timeout(120_000)
    asked, alarms = [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("dialog", lambda dialog: alarms.append(dialog.message))
    page.on("console", lambda said: "Content Security" in said.text and alarms.append(said.text))
    log_in(page, up.address, up.password)
    yield page
    page.close()
    assert [url for url in asked if not url.startswith((up.address, "blob:", "data:"))] == []
    assert alarms == []


@pytest.mark.slow
def test_the_owner_gets_in_by_following_what_up_prints(browser, tmp_path):
    folder, log = tiny_workspace(tmp_path / "it's mine"), tmp_path / "log"
    with started([PROGRAM, "up", "--port", 0], log, cwd=folder) as up:
        wait_for(lambda: "Ctrl-C" in log.read_text() or not is_alive(up))
        address, command = (line.partition(": ")[2] for line in log.read_text().splitlines()[:2])
        password = subprocess.check_output(command, shell=True, text=True).strip()
        page = browser.new_page(viewport={"width": 1400, "height": 700})
        log_in(page, address, password)
        page.get_by_role("link", name="Deployments").first.click()
        page.get_by_text("weekly").first.wait_for()
        page.screenshot(path=tmp_path / "dashboard.png")
        page.close()
    assert password not in log.read_text()


def test_another_site_cannot_frame_it(browser, up, tmp_path):
    (tmp_path / "index.html").write_text(f'<iframe src="{up.address}/v2/"></iframe>')
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site, browser.new_page() as page:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        with page.expect_event("requestfailed") as failed:
            page.goto(f"http://127.0.0.1:{site.server_port}")
        site.shutdown()
        assert failed.value.failure == "net::ERR_BLOCKED_BY_RESPONSE"


def test_the_graph_is_drawn(page, first_run):
    def share_of_green():
        pixels = imread(io.BytesIO(page.locator("canvas").first.screenshot()))
        # The foot of the picture holds the run's own states, which are drawn even with no task.
        red, green, blue = np.moveaxis(pixels[: len(pixels) * 3 // 4, :, :3], -1, 0)
        return ((green - red > 0.3) & (green - blue > 0.2)).mean()

    page.goto(f"/v2/runs/flow-run/{first_run.record['flow_run']}")
    page.get_by_text("retrain es-en").first.wait_for()
    wait_for(lambda: share_of_green() > 0.01, 120)


def test_every_artifact_renders_and_corpus_text_stays_text(page, up, first_run):
    def show(key, text):
        ours = {"id": {"any_": [first_run.record["flow_run"]]}}
        [found] = up.post("/artifacts/filter", artifacts={"key": {"any_": [key]}}, flow_runs=ours)
        page.goto(f"/v2/artifacts/artifact/{found['id']}")
        text.first.wait_for()

    def cell(text):
        return page.locator("td").filter(has_text=text)

    for key in ("es-en-data-quality", "es-en-sample-translations"):
        show(key, cell(HOSTILE))
        assert page.locator("td img, td a, td strong").count() == 0
    show("es-en-ablation", cell("lowercase"))
    show("es-en-scores", cell(f"{first_run.record['metrics']['test']['chrf']:.1f}"))
    show("es-en-release-verdict", page.get_by_text("Release 1 passed the gate"))
    show("training-progress", page.get_by_text("Progress: 100%"))
    curve = page.get_by_alt_text("Training and dev loss")
    show("es-en-training-curve", curve)
    wait_for(lambda: curve.evaluate("image => image.naturalWidth") > 300, 30)


@pytest.mark.slow
def test_the_form_starts_a_run(page, up):
    deployment = up.get("/deployments/name/ablation/on-demand")["id"]
    page.goto(f"/v2/deployments/deployment/{deployment}/run")
    page.get_by_text("By default the config's, or else the language pair.").wait_for()
    with page.expect_response("**/create_flow_run") as answer:
        page.locator("button[type=submit]").last.click()
    assert answer.value.ok, answer.value.text()
    assert up.ending(answer.value.json()["id"]) == "Completed"
