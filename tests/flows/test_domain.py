import html
import re
from pathlib import Path

import pytest

from pocketmt.evaluation.training_text import unseen
from pocketmt.project.workspace import Workspace
from pocketmt.release.registry import Registry
from pocketmt.runtime.translator import Translator
from pocketmt.storage.files import read_json, read_table
from tests.browser import opened_offline
from tests.commands import (
    pocketmt,
    pocketmt_json,
    stages_that_ran,
    statuses,
    tiny_workspace,
    write_corpus,
)
from tests.flows.test_story import app_strings

NAME = "<b>Acme|MT"


def baselines(scored):
    return {each["kind"]: each["scores"] for each in scored["baselines"]}


@pytest.mark.slow
def test_a_domain_is_added_grows_and_is_reported_beside_its_baselines(tmp_path):
    # A model this small has no room for two subjects, and the gate's tests cover forgetting.
    settings = {"text.max_length": 32, "release.general_margin": 50, "release.margin": 10}
    # The domain shares almost no word with the corpus, so adapting must learn it from nothing.
    settings |= {"adaptation.steps": 300, "adaptation.batch_tokens": 600, "adaptation.rate": 1}
    workspace = tiny_workspace(tmp_path, **settings)
    general = pocketmt_json(workspace, "run")
    assert [each["kind"] for each in general["scoreboard"]] == ["held_out"]

    domain = write_corpus(workspace / "app.tsv", app_strings()[:500])
    test = write_corpus(workspace / "app-test.tsv", app_strings()[-30:])
    flags = ["run", f"--domain={domain}", f"--test={test}"]
    (lines := workspace / "acme.txt").write_text("Delete\n" * 29, "utf-8")
    flags.append(f"--set=evaluation.baselines.{NAME}.test={lines}")
    refused = pocketmt_json(workspace, *flags, status=2)
    assert (
        "has 29 lines, and the set has 30" in refused["error"] and "train" not in refused["stages"]
    )

    lines.write_text("".join(f"{target}\n" for _, target in app_strings()[-30:]), "utf-8")
    sources = Path(refused["test_sources"]).read_text("utf-8").splitlines()
    (workspace / "part.es").write_text("".join(f"{x}\n" for x in sources[10:]), "utf-8")
    (workspace / "part.en").write_text("I have no idea.\n" * len(sources[10:]), "utf-8")
    flags.append("--set=evaluation.baselines.part=part.en")
    first = pocketmt_json(workspace, *flags)
    shared = ("vocabulary", "train", "evaluate general", "export general")
    assert {statuses(first)[name] for name in shared} == {"cached"}
    assert first["general_model"]["package_bytes"] == general["export"]["package_bytes"]
    Translator.load(Path(first["general_model"]["path"]))
    assert first["release"]["promoted"] and first["release"]["before_adapting"]["gain"] > 0

    own, others = first["scoreboard"]
    assert (own["kind"], others["kind"]) == ("domain", "general")
    acme, part = (each["scores"] for each in own["baselines"] if each["kind"] == "system")
    assert (acme["sentences"], acme["chrf"], part["sentences"]) == (30, 100, 20)
    before = baselines(others)["before_adapting"]
    assert before == baselines(others)["release"]
    assert before["chrf"] == general["metrics"]["test"]["chrf"]

    write_corpus(domain, app_strings()[:600])
    second = pocketmt_json(workspace, *flags)
    assert {statuses(second)[name] for name in shared} == {"cached"}
    assert statuses(second)["adapt"] == "ran" and second["release"]["version"] == 3
    assert baselines(second["scoreboard"][0])["release"]["chrf"] == own["chrf"]

    release = Registry(Workspace(workspace).project("es-en")).get(3)
    [validated] = (each for each in second["cache"] if each.startswith("validate/"))
    for table in ("train", "domain"):
        rows = read_table(workspace / "artifacts/cache" / validated / f"{table}.parquet")
        assert len(rows) and unseen(rows, release.read_trained_on()).empty

    labels = ["The domain", "The source unchanged", "Release 2", "Before adapting", NAME]
    in_order = ".*".join(map(re.escape, [*labels, "General text"]))
    card = (release.bundle / "MODEL_CARD.md").read_text("utf-8")
    assert re.search(in_order, html.unescape(card), re.DOTALL)
    assert NAME not in card and str(tmp_path) not in card

    summary = pocketmt(workspace, *flags).stdout
    assert re.search(in_order, summary, re.DOTALL) and "Nothing changed: release 3" in summary
    assert stages_that_ran(read_json(max(workspace.glob("artifacts/runs/*/run.json")))) == [
        "release"
    ]

    with opened_offline(Path(second["report"])) as page:
        assert re.search(in_order, page.locator(".scoreboard").inner_text(), re.DOTALL)
