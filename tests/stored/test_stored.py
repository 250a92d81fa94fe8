"""What released versions stored still opens whole."""

import pytest

from pocketmt.ablation.last_findings import LastFindings
from pocketmt.config.loading import load_settings
from pocketmt.contract.text_contract import TextContract
from pocketmt.decoding.keras_stepper import KerasStepper
from pocketmt.models.storage import load_model
from pocketmt.project.runs import read_runs
from pocketmt.project.snapshots import SnapshotStore
from pocketmt.project.workspace import Workspace
from pocketmt.quality.snapshot import Snapshot
from pocketmt.release.registry import Registry
from pocketmt.runtime.manifest import MODEL_FOLDER, TEXT_FILE
from pocketmt.runtime.translator import Translator
from pocketmt.runtime.verification import verify_bundle
from pocketmt.storage.files import read_json, read_table
from pocketmt.training.handover import read_outcome
from tests.commands import pocketmt_json
from tests.stored.archives import ARCHIVES, unpack


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.name)
def stored(request, tmp_path):
    folder, expected = unpack(request.param, tmp_path)
    return Workspace(folder), expected


def test_releases_verify_and_translate_as_they_did(stored):
    workspace, expected = stored
    for name, then in expected.items():
        release = Registry(workspace.project(name)).require_current()
        assert verify_bundle(release.bundle) == verify_bundle(release.archive) == []
        translator = Translator.load(release.bundle)
        found = {text: translator.translate(text).text for text in then["translations"]}
        assert found == then["translations"]
        shown = pocketmt_json(workspace.root, "releases", "show", "1", f"--project={name}")
        for key in ("version", "status", "created", "metrics"):
            assert shown[key] == then["release"][key]
        assert shown["lineage"].items() >= then["release"]["lineage"].items()
        assert len(release.read_trained_on())


def test_a_warm_start_keeps_a_contract_of_format_1_and_so_the_final_stop(tmp_path):
    workspace, expected = unpack(ARCHIVES[0], tmp_path)
    for name in expected:
        path = workspace / "artifacts/projects" / name / "current/bundle" / MODEL_FOLDER / TEXT_FILE
        contract = TextContract.load(path)
        contract.save(tmp_path / TEXT_FILE)
        assert read_json(tmp_path / TEXT_FILE) == read_json(path)
        assert contract.rules.format_version == 1
        sources, targets = ["Es mi casa."], ["It is my house."]
        with_stops = contract.encode_sources(sources), contract.encode_targets(targets)
        assert contract.encode_pairs(sources, targets) == with_stops


def test_the_keras_models_still_translate_as_their_packages_did(stored):
    workspace, expected = stored
    for name in expected:
        release = Registry(workspace.project(name)).require_current()
        packages, dev = Translator.load(release.bundle), read_table(release.dev)
        model = KerasStepper(load_model(release.model))
        found = Translator(model, packages.contract, packages.decoding).translate_many(dev.source)
        # The packages' weights are compressed.
        assert (dev.translation == [each.text for each in found]).mean() > 0.5


def test_the_config_memory_findings_runs_and_prepared_folder_open(stored):
    workspace, _ = stored
    project = workspace.project("es-en")
    settings = load_settings(workspace.config, {}, workspace.root)
    assert settings.corpus.paths == (str(workspace.raw_data),)
    assert workspace.last_project() == "words"
    assert (
        len(Snapshot.read(SnapshotStore(project).snapshot_for("another corpus")).baseline.pairs)
        > 1000
    )
    assert LastFindings(project).origin()["date"]
    assert {run["status"] for run in read_runs(workspace)} == {"completed"}
    assert read_outcome(workspace.root / "job/trained").summary["steps"] == 150


@pytest.mark.slow
def test_a_grown_corpus_keeps_its_held_out_sentences_and_warm_starts(stored):
    workspace, expected = stored
    with (workspace.raw_data / "pairs.tsv").open("a", encoding="utf-8") as corpus:
        corpus.write("Ayer nevó en Quito.\tIt snowed in Quito yesterday.\n")
    flags = (*expected["es-en"]["flags"], "--set=training.warm_start=true")
    record = pocketmt_json(workspace.root, "run", *flags, "--set=ablation.enabled=false")
    old, new = Registry(workspace.project("es-en")).releases()
    assert record["release"]["version"] == 2 and new.record.lineage.warm_start == 1
    verdict = new.record.verdict
    assert [each.version for each in verdict.comparisons] == [1]
    assert [each.dev_set for each in verdict.earlier_sets] == [1]
    assert set(read_table(old.dev).source) <= set(read_table(new.dev).source)
