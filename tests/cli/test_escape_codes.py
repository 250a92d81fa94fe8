"""Users' text reaches the terminal as text, by every route."""

import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pocketmt.reports.tables import Table
from pocketmt_cli import console
from tests.commands import pocketmt
from tests.corpus.helpers import PAIRS

CODES = "\x1b]0;title\x07\x1b[2J\x08\x7f\x9b31m\u202e\u2066"
SPELLED = r"\x1b]0;title\x07\x1b[2J\x08\x7f\x9b31m\u202e\u2066"


def is_text(output):
    return output.replace("\n", "").isprintable()


def test_lines_and_tables(capsys):
    console.out.print(f"{CODES}\r\udc9b")
    console.print_table(Table(("\x1b[1m",), [(CODES,)]))
    shown = capsys.readouterr().out
    assert is_text(shown) and shown.count(SPELLED) == 2 and r"\r\udc9b" in shown


def test_ordinary_text_is_unchanged():
    text = "a\tb\r\n\\x1b می\u200cخواهم \u200fשלום 👩\u200d🚀"
    assert console.escape_controls(text) == text


@settings(derandomize=True)
@given(st.text(st.sampled_from([*CODES, *'\\"\r\n\x00\x85\udc9bñ'])))
def test_json_keeps_its_values(text):
    printed = console.json_text({text: [text]})
    assert is_text(printed) and json.loads(printed) == {text: [text]}


def test_a_corpus_and_its_name(tmp_path):
    rows = [{"es": f"{es} {CODES}.", "en": en} for es, en in PAIRS]
    (tmp_path / f"{CODES}.jsonl").write_text("\n".join([*map(json.dumps, rows), CODES]), "utf-8")
    (tmp_path / f"{CODES}.png").touch()
    result = pocketmt(tmp_path, "preview", ".")
    assert is_text(result.stdout + result.stderr)
    assert f"{SPELLED}.jsonl" in result.stderr and f"{SPELLED}.png is skipped" in result.stderr
    assert json.loads(result.stdout.split("\n")[0])["source"] == rows[0]["es"]


@pytest.mark.parametrize(
    "arguments", [("verify", CODES, "--json"), ("status", CODES), (f"--{CODES}",)]
)
def test_errors(tmp_path, arguments):
    result = pocketmt(tmp_path, *arguments, status=2)
    assert is_text(result.stdout + result.stderr) and r"\u202e" in result.stderr


def test_other_libraries_logs_warnings_and_tracebacks():
    program = f"""
import logging, warnings
from pocketmt_cli.app import app, main

@app.command()
def fail():
    logging.getLogger("library").error("%s", {CODES!r})
    warnings.warn({CODES!r})
    raise ValueError({CODES!r})

main()
"""
    result = subprocess.run([sys.executable, "-c", program, "fail"], capture_output=True, text=True)
    assert result.returncode == 1 and "Traceback" in result.stderr
    assert is_text(result.stderr) and result.stderr.count(SPELLED) >= 3
