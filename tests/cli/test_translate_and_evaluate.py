import json
import os
import pty
import signal
import subprocess

import pytest

from pocketmt.errors import InputError
from pocketmt.runtime.translator import Translator
from pocketmt.storage.files import read_table
from pocketmt_cli.evaluate import named_files
from tests.commands import PROGRAM, pocketmt, pocketmt_json, write_corpus


@pytest.fixture(scope="module")
def known(tiny_bundle, tiny_model):
    """A sentence and its translation."""
    source = read_table(tiny_model.dev).source[0]
    return source, Translator.load(tiny_bundle).translate(source).text


@pytest.fixture
def translate(tiny_bundle, tmp_path):
    return lambda *arguments, **options: pocketmt(
        tmp_path, "translate", f"--bundle={tiny_bundle}", *arguments, **options
    )


def test_n_best_widens_the_beam_and_numbers_its_lines(translate, known):
    result = translate("--n-best=6", "--scores", input=f"{known[0]}\n\n")
    *ranked, empty = [line.split("\t") for line in result.stdout.splitlines()]
    numbers, scores, texts = zip(*ranked, strict=True)
    assert set(numbers) == {"1"} and empty == ["2", "0.000", ""]
    assert 4 < len(set(texts)) == len(texts) <= 6
    assert list(scores) == sorted(scores, key=float, reverse=True)


def test_attention_is_drawn_whatever_the_text(translate, tmp_path):
    result = translate("--attention=map.png", "--n-best=2", "--json", r"Hola $\x$ 猫. Adiós.")
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")
    [entry] = json.loads(result.stdout)["translations"]
    assert len(entry["n_best"]) == 2 and entry["n_best"][0]["text"] == entry["text"]


def test_a_bad_line_keeps_its_place_even_when_a_file_is_translated_onto_itself(
    translate, known, tmp_path
):
    source, translation = (text.encode() for text in known)
    file = tmp_path / "text.txt"
    file.write_bytes(b"\xef\xbb\xbf%s\r\nadi\xf3s\n\n%s" % (source, source))
    result = translate("--input", file, "--output", file, status=2)
    assert "Line 2 is not UTF-8" in result.stderr
    assert file.read_bytes() == b"%s\nadi\xf3s\n\n%s\n" % (translation, translation)
    assert list(tmp_path.iterdir()) == [file]


def test_escape_codes_stay_text_except_in_a_file(translate, tmp_path):
    (file := tmp_path / "text.txt").write_bytes(
        "1 \u202e2\x1b]0;\x07\n3\r4\x0b5\x856\x9b\n".encode() + b"\x1b[2J\x9b\n"
    )
    shown = translate("--input", file, status=2).stdout
    assert shown.splitlines() == [r"1 \u202e2 ] 0;", r"3\r4\x0b5\x856", r"\x1b[2J\x9b"]
    document = translate("--input", file, "--json", status=2).stdout
    assert document.replace("\n", "").isprintable()
    assert json.loads(document)["translations"][1]["source"] == "3\r4\x0b5\x856\x9b"
    translate("--input", file, "--output", file, status=2)
    assert file.read_bytes().startswith("1 \u202e2".encode())


def test_an_interruption_keeps_the_old_file_and_the_lines_that_were_done(
    tiny_bundle, translate, known, tmp_path
):
    output, partial = tmp_path / "out.txt", tmp_path / "out.txt.partial"
    output.write_text("precious")
    with subprocess.Popen(
        [PROGRAM, "translate", f"--bundle={tiny_bundle}", f"--output={output}"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        # A shell that starts the tests in the background would pass on that it ignores this.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        print(known[0], file=process.stdin, flush=True)
        while not (partial.exists() and partial.stat().st_size):
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.1)
        process.send_signal(signal.SIGINT)
        assert process.wait() != 0 and str(partial) in process.stderr.read()
    assert "has not finished" in translate("--output", output, "Hola.", status=2).stderr
    assert (output.read_text(), partial.read_text()) == ("precious", f"{known[1]}\n")


def test_a_terminal_gets_a_prompt(tiny_bundle, known):
    ours, theirs = pty.openpty()

    def read_to_prompt():
        shown = b""
        while not shown.endswith(b"> "):
            shown += os.read(ours, 1000)
        return shown.decode()

    command = [PROGRAM, "translate", f"--bundle={tiny_bundle}"]
    terminal = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen(command, **terminal, env=os.environ | {"TERM": "dumb"}) as process:
        os.close(theirs)
        try:
            assert "Ctrl-D" in read_to_prompt()
            os.write(ours, f"{known[0]}\n".encode())
            assert f"\n{known[1]}\r\n" in read_to_prompt()
            os.write(ours, b"\x04")
            assert process.wait(60) == 0
        finally:
            process.kill()
            os.close(ours)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--input=missing.txt --output=out.txt", "missing.txt cannot be used"),
        ("--input=wide.txt --output=out.txt", "UTF-16"),
        ("--attention=map.png", "needs a .png file and TEXT"),
    ],
)
def test_a_mistake_gets_one_message_and_leaves_no_file(translate, tmp_path, arguments, message):
    (tmp_path / "wide.txt").write_text("Hola.\n", "utf-16")
    assert message in translate(*arguments.split(), status=2, input="").stderr
    assert [path.name for path in tmp_path.iterdir()] == ["wide.txt"]


def test_evaluate_scores_each_named_set(tiny_bundle, known, tmp_path):
    write_corpus(tmp_path / "a.tsv", [known, (known[0], "Another way to say it.")])
    write_corpus(tmp_path / "b.tsv", [(known[0], "Zzz."), ("Solo.", "")])
    result = pocketmt_json(
        tmp_path, "evaluate", f"--bundle={tiny_bundle}", "--test=good=a.tsv", "--test=b.tsv"
    )
    good, bad = result["metrics"]["good"], result["metrics"]["b.tsv"]
    assert (good["exact_match"], good["several_references"]["exact_match"]) == (0.5, 1)
    assert (bad["exact_match"], bad["unusable"], result["twins"]) == (0, 1, None)


def test_a_set_is_named_without_the_secrets_of_its_address():
    assert named_files(["a.tsv"]) == {"test": "a.tsv"}
    assert list(named_files(["x=a", "http://me:pw@127.0.0.1/b?key=1"])) == [
        "x",
        "http://127.0.0.1/b",
    ]
    with pytest.raises(InputError, match="Two test sets are called x"):
        named_files(["x=a", "x=b"])
