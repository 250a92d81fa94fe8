import os

import pytest

from tests.commands import pocketmt, pocketmt_json, starter_pairs, write_corpus
from tests.loopback import free_port

HEAVY = {"tensorflow", "keras", "prefect", "great_expectations"}


def imported_by(folder, *arguments):
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    lines = pocketmt(folder, *arguments, env=environment).stderr.splitlines()
    return {line.rpartition("| ")[2].strip() for line in lines if line.startswith("import time")}


@pytest.mark.parametrize("command", ["--help", "preview data/raw", "translate Hola."])
def test_light_commands_load_no_heavy_library(first_run, command):
    assert imported_by(first_run[0], *command.split()) & {"typer", *HEAVY} == {"typer"}


@pytest.mark.slow
def test_check_runs_without_tensorflow(workspace):
    assert imported_by(workspace, "check") & HEAVY == {"prefect", "great_expectations"}


def test_standard_input_gives_a_line_out_for_each_line_in(first_run):
    folder, record = first_run
    sample = record["samples"][0]
    lines = [sample["source"], "", "Hola.\u2028Adiós.", "muy " * 60, sample["source"]]
    result = pocketmt(folder, "translate", input="\ufeff" + "\r\n".join(lines))
    translated = result.stdout.removesuffix("\n").split("\n")
    assert [bool(line) for line in translated] == [True, False, True, True, True]
    assert translated[0] == translated[4] == sample["translation"]
    assert "Project es-en, release 1" in result.stderr
    assert "Line 4 has a sentence too long" in result.stderr


def test_a_bundle_and_the_keras_engine_translate_alike(first_run, tmp_path):
    folder, record = first_run
    sample = record["samples"][0]
    bundle = pocketmt(
        tmp_path, "translate", "--bundle", record["release"]["path"], sample["source"]
    )
    keras = pocketmt(
        tmp_path, "--workspace", folder, "translate", "--engine=keras", sample["source"]
    )
    assert bundle.stdout == keras.stdout == f"{sample['translation']}\n"
    assert keras.stderr == "Project es-en, release 1.\n" + bundle.stderr


def test_evaluate_leaves_out_what_the_model_trained_on(first_run, tmp_path):
    folder, record = first_run
    held_out = [(each["source"], each["translation"]) for each in record["samples"][:1]]
    test = write_corpus(tmp_path / "test.tsv", [*starter_pairs(30), *held_out, ("Solo.", "")])
    result = pocketmt_json(folder, "evaluate", "--test", test)
    assert result["twins"] > 20 and result["unusable"] >= 1
    assert result["metrics"]["test"]["sentences"] + result["twins"] + result["unusable"] == 32


def test_output_is_utf_8_in_any_locale(tmp_path):
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert "año" in pocketmt(tmp_path, "text", "Un año.", env=environment).stdout


def test_init_writes_a_config_once(tmp_path):
    pocketmt(tmp_path, "init", "--corpus", "data/raw")
    assert '  paths: ["data/raw"]' in (tmp_path / "pocketmt.yaml").read_text()
    assert any((tmp_path / "suites").iterdir())
    assert "already exists" in pocketmt(tmp_path, "init", status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run --corpus missing.tsv", "missing.tsv was not found"),
        ("run --corpus empty.tsv", "empty.tsv"),
        ("run --corpus few.tsv", "too small"),
        ("run --corpus http://me:hunter2@127.0.0.1:{port}/a.tsv?key=hunter2", "127.0.0.1"),
        ("run --set trainig.epochs=1", "Did you mean training.epochs?"),
        ("translate Hola.", "Start with `pocketmt run`"),
    ],
)
def test_a_mistake_gets_one_message(tmp_path, server, arguments, message):
    (tmp_path / "empty.tsv").write_text("")
    write_corpus(tmp_path / "few.tsv", starter_pairs(12))
    arguments = arguments.format(port=free_port()).split()
    result = pocketmt(tmp_path, *arguments, "--json", status=2)
    [error] = [line for line in result.stderr.splitlines() if line.startswith("Error: ")]
    assert message in error and message in result.stdout
    told = [server.post(f"/{kind}/filter").text for kind in ("flow_runs", "logs")]
    kept = [path.read_text() for path in tmp_path.rglob("run.json")]
    assert "hunter2" not in "".join([result.stdout, result.stderr, *told, *kept])
