import html
import json
from pathlib import Path

import pytest

from pocketmt.storage.files import read_table
from tests.commands import pocketmt, pocketmt_json, stages_that_ran, starter_pairs, write_corpus

QUICK = [
    f"--set={each}"
    for each in (
        *("arrival.quiet_seconds=0", "cluster.processes=1", "text.max_length=24"),
        *("validation.dev_size=40", "validation.test_size=20", "export.precision=float16"),
    )
]


def test_a_base_is_adapted_to_a_domain_and_to_what_a_teacher_made(marian, tmp_path):
    pairs = starter_pairs(1400)
    write_corpus(tmp_path / "general.tsv", pairs[:600])
    # A style that the base has never seen.
    write_corpus(
        tmp_path / "app.tsv",
        [(f"{a[:-1]} ya.", f"{b[:-1]} at home tomorrow.") for a, b in pairs[600:1000]],
    )
    (tmp_path / "more.txt").write_text("".join(f"{a}\n" for a, _ in pairs[1000:]), "utf-8")
    (marian / "README.md").write_text("---\nlicense: apache-2.0\n---\n")
    flags = ["--base=opus-mt", "--corpus=general.tsv", "--domain=app.tsv", *QUICK]
    flags += ["--monolingual=more.txt", "--teacher=opus-mt", "--set=training.steps=60"]
    flags += ["--set=adaptation.batch_tokens=500", "--set=release.general_margin=20"]
    record = pocketmt_json(tmp_path, "run", *flags)

    release = Path(record["release"]["path"]).parent
    stored = json.loads((release / "release.json").read_text())
    assert stored["verdict"]["before_adapting"]["low"] > 0 and stored["verdict"]["general"]
    made = record["quality"]["corpora"]["more-machine"]
    assert (made["role"], made["held_out"]) == ("domain", 0) and made["rows"] > 100
    assert read_table(release / "dev.parquet").source.str.endswith(" ya.").all()
    card = html.unescape((release / "bundle/MODEL_CARD.md").read_text("utf-8"))
    assert "Based on opus-mt. Licence: apache-2.0." in card
    assert "more-machine is machine-made, by opus-mt" in card and str(tmp_path) not in card


@pytest.mark.slow
def test_a_base_is_shipped_as_it_is_and_then_is_a_base_and_a_teacher_itself(marian, tmp_path):
    first = pocketmt_json(tmp_path, "run", "--base=opus-mt", *QUICK)
    assert first["training"]["steps"] == 0 and first["release"]["changed"]
    assert "hungry" in pocketmt(tmp_path, "translate", "Tengo hambre.").stdout
    assert stages_that_ran(pocketmt_json(tmp_path, "run", "--base=opus-mt", *QUICK)) == ["release"]

    pairs = starter_pairs(1000)
    write_corpus(tmp_path / "pairs.tsv", pairs[:700])
    write_corpus(tmp_path / "known.tsv", pairs)
    look_up = r"awk -F '\t' 'NR == FNR {es[$2] = $1; next} {print es[$0]}' known.tsv -"
    (tmp_path / "es.txt").write_text("".join(f"{a}\n" for a, _ in pairs[700:900]), "utf-8")
    (tmp_path / "en.txt").write_text("".join(f"{b}\n" for _, b in pairs[900:]), "utf-8")
    flags = [
        "--base=starter",
        "--corpus=pairs.tsv",
        "--monolingual=es.txt",
        "--monolingual=back=en.txt",
    ]
    flags += ["--teacher=starter:1", f"--teacher=en={look_up}", "--set=corpus.weights.back=0.01"]
    second = pocketmt_json(tmp_path, "run", *flags, *QUICK)
    assert second["training"]["steps"] == 30
    assert second["credit"].startswith("Based on release 1 of the project starter. Based on opus")
    assert [x["held_out"] > 0 for x in second["quality"]["corpora"].values()] == [
        True,
        False,
        False,
    ]
