import itertools
import json
import random
from pathlib import Path

import pytest

from pocketmt.storage.files import file_digest, folder_digests
from tests.commands import (
    pocketmt,
    pocketmt_json,
    starter_pairs,
    statuses,
    tiny_workspace,
    write_corpus,
)


def app_strings():
    """Another subject, which shares almost no word with the starter corpus."""
    verbs = "Borrar=Delete Guardar=Save Editar=Edit Copiar=Copy Exportar=Export Ocultar=Hide "
    verbs += "Importar=Import Mostrar=Show Bloquear=Lock Archivar=Archive Imprimir=Print Fijar=Pin"
    nouns = "carpeta=folder archivo=file cuenta=account imagen=image etiqueta=tag nota=note "
    nouns += "enlace=link pestaña=tab filtro=filter perfil=profile tabla=table informe=report"
    kinds = "actual=current local=local principal=main anterior=previous temporal=temporary "
    kinds += "personal=personal global=global original=original oficial=official final=final"
    parts = ([each.split("=") for each in words.split()] for words in (verbs, nouns, kinds))
    pairs = [
        (f"{verb[0]} {noun[0]} {kind[0]}", f"{verb[1]} {kind[1]} {noun[1]}")
        for verb, noun, kind in itertools.product(*parts)
    ]
    return random.Random(0).sample(pairs, len(pairs))


@pytest.mark.slow
def test_a_project_ships_nothing_worse(alerts, tmp_path):
    """Real tiny models, under the default gate."""
    drop, repository = tmp_path / "drop", tmp_path / "model.git"
    destinations = {"release.publish": str(drop), "release.git": str(repository)}
    workspace = tiny_workspace(tmp_path / "first", **destinations)
    corpus, longer = workspace / "data/raw/pairs.tsv", "--set=training.steps=300"

    def run(*flags, status=0):
        return pocketmt_json(workspace, "run", *flags, status=status)

    def published():
        return json.loads((drop / "latest.json").read_text())["version"]

    useless = run("--set=training.steps=2", "--set=training.warm_start=true", status=1)
    assert "handing back the source" in useless["release"]["reasons"][0] and not drop.exists()
    assert "no current release to start from" in useless["started_from"]["message"]

    assert run()["release"]["promoted"] and published() == 2

    write_corpus(corpus, starter_pairs(2400))
    retrained = run(longer)["release"]
    assert retrained["comparisons"][0]["gain"] > 0 and published() == 3
    assert [each["dev_set"] for each in retrained["earlier_sets"]] == [2]
    lineage = pocketmt_json(workspace, "releases", "show")["lineage"]
    assert lineage["data"][str(corpus)] == file_digest(corpus)
    assert lineage["settings"]["training"]["steps"] == 300 and lineage["libraries"]["keras"]
    changes = pocketmt_json(workspace, "releases", "compare", 2, 3)["changes"]
    assert changes and all(change["old"] != change["new"] for change in changes)

    write_corpus(corpus, app_strings())
    swapped = run(status=1)
    warm = run("--set=training.warm_start=true", "--set=text.max_length=32", status=1)
    assert warm["started_from"]["release"] == 3
    for forgetful in (swapped["release"], warm["release"]):
        [reason] = forgetful["reasons"]
        assert forgetful["comparisons"][0]["gain"] > 0
        assert reason.startswith(("On the dev set of release 2", "On the dev set of release 3"))
    assert published() == 3

    meant = run("--new-subject")
    assert meant["release"]["version"] == published() == 4
    assert "The project's history" in Path(meant["report"]).read_text("utf-8")
    listed = pocketmt_json(workspace, "releases", "list")
    scores = {each["version"]: each["common_chrf"] for each in listed["releases"]}
    assert listed["common_set"]["dev_set"] == 4 and scores[4] > scores[3] + 30

    before = folder_digests(drop), folder_digests(repository)
    refused = pocketmt(tiny_workspace(tmp_path / "second", **destinations), "run", status=2)
    assert "--continue-published" in refused.stderr and "Training" not in refused.stderr
    assert (folder_digests(drop), folder_digests(repository)) == before

    pocketmt(workspace, "releases", "rollback")
    assert run()["release"]["status"] == "withdrawn" and published() == 3

    events = " ".join(alert["event"] for alert in alerts)
    assert events == "rejected promoted promoted rejected rejected promoted failed rolled back"
    assert "Release 4 was rejected" in alerts[3]["text"]
    kept = (path for path in workspace.rglob("*") if path.is_file())
    assert not any(b"hunter2" in path.read_bytes() for path in kept)

    pocketmt(workspace, "clean", "--all")
    pocketmt(workspace, "verify", listed["releases"][2]["path"])


def test_a_shuffled_corpus_is_blocked_before_training(workspace, alerts):
    sources, targets = map(list, zip(*starter_pairs(1500), strict=True))
    random.Random(0).shuffle(targets)
    write_corpus(workspace / "data/raw/pairs.tsv", zip(sources, targets, strict=True))
    blocked = pocketmt_json(workspace, "run", status=1)
    assert blocked["status"] == "blocked" and "train" not in statuses(blocked)
    assert Path(blocked["report"]).is_file()
    assert [alert["event"] for alert in alerts] == ["blocked"]


@pytest.mark.slow
def test_a_corpus_that_halves_is_blocked_until_it_is_accepted(workspace):
    write_corpus(workspace / "data/raw/pairs.tsv", starter_pairs(600))
    assert "--accept" in pocketmt(workspace, "run", status=1).stderr
    pocketmt(workspace, "check", "--accept")
    assert pocketmt_json(workspace, "check")["quality"]["passed"]


@pytest.mark.slow
def test_a_warm_start_keeps_the_tokenizer_and_is_not_repeated(workspace, first_run):
    write_corpus(workspace / "data/raw/pairs.tsv", starter_pairs(2000))
    warm = ("run", "--set=training.warm_start=true")
    record = pocketmt_json(workspace, *warm)
    old, new = (next(Path(r["release"]["path"]).rglob("text.json")) for r in (first_run[1], record))
    assert old.read_bytes() == new.read_bytes()
    cold_loss, warm_loss = (
        r["training"]["history"][0]["train_loss"] for r in (first_run[1], record)
    )
    assert warm_loss < cold_loss - 1
    assert not pocketmt_json(workspace, *warm)["release"]["new"]
    assert (
        "model.width is 32" in pocketmt(workspace, *warm, "--set=model.width=64", status=2).stderr
    )
