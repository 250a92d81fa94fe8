import sys
import time
from random import Random

import psutil
import pytest

from pocketmt.errors import PocketMTError
from pocketmt.runtime.translator import Translator
from pocketmt.synthesis.command_teacher import translate_by_command
from pocketmt.synthesis.marian_teacher import translate_by_marian
from pocketmt.synthesis.release_teacher import translate_by_release
from tests.pretrained.checkpoints import expected


def texts(count=120, seed=0):
    random = Random(seed)
    return [
        f"{at} {'bla ' * random.randrange(1, 30)}fin{random.choice(['.', '.', ''])}"
        for at in range(count)
    ]


def teacher(change):
    script = (
        f"import sys; x = sys.stdin.read().upper().splitlines(); {change}; print(*x, sep='\\n')"
    )
    return [sys.executable, "-S", "-c", script]


@pytest.mark.parametrize("change", ["pass", "x = filter(None, x)", "x = [y or 'Hm.' for y in x]"])
def test_each_text_gets_its_own_line_whatever_becomes_of_blank_ones(change):
    assert translate_by_command(teacher(change), texts(), 1) == [x.upper() for x in texts()]


@pytest.mark.parametrize("seed", range(5))
def test_a_dropped_line_is_never_paired(seed):
    sentences = [text.rstrip(".") + "." for text in texts(seed=seed)]
    at = Random(seed).randrange(80)
    with pytest.raises(PocketMTError, match="given 120 lines and wrote 119"):
        translate_by_command(teacher(f"del x[{at}]"), sentences, 1)
    with pytest.raises(PocketMTError, match="out of step"):
        translate_by_command(teacher(f"del x[{at}]; x.insert({at + 30}, 'Hm.')"), sentences, 1)


def test_a_banner_is_not_taken_for_a_translation():
    with pytest.raises(PocketMTError, match="cannot be paired"):
        translate_by_command(teacher("x = ['Loading', *filter(None, x)]"), ["a.", "b", "c."], 1)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (teacher("sys.exit('no quota')"), "status 1: 'no quota'"),
        (teacher("sys.stdout.buffer.write(b'\\xff')"), "not UTF-8"),
        (["true"], "wrote 0"),
        (["/no/such/teacher"], "cannot be started"),
    ],
)
def test_a_teacher_that_fails(command, cause):
    with pytest.raises(PocketMTError, match=cause):
        translate_by_command(command, texts(), 1)


def test_a_teacher_that_hangs_is_stopped_with_its_children(tmp_path):
    command = ["sh", "-c", f"sleep 60 & echo $! > {tmp_path}/pid; wait"]
    with pytest.raises(PocketMTError, match="did not finish"):
        translate_by_command(command, texts(), 0.01)
    time.sleep(0.2)
    pid = int((tmp_path / "pid").read_text())
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize("name", ["shared", "separate"])
def test_ctranslate2_translates_as_transformers_does(checkpoints, name):
    from pocketmt.pretrained.checkpoint import Checkpoint

    theirs, ids = expected(checkpoints / name), Checkpoint.open(checkpoints / name).target_ids
    pieces = {index: piece.replace("▁", " ") for piece, index in ids.items()}
    greedy = ["".join(map(pieces.get, output[:-1])) for output in theirs["outputs"][:100]]
    found = translate_by_marian(checkpoints / name, theirs["texts"][:100], "en")
    assert sum(a == b for a, b in zip(found, greedy, strict=True)) >= 85


def test_a_release_leaves_out_what_it_does_not_translate(tiny_model, tiny_bundle):
    sources = ["Me gusta la película.", "I am hungry and I want to eat."]
    found = translate_by_release(tiny_model.model_folder, tiny_bundle, sources)
    assert found == [Translator.load(tiny_bundle).translate(sources[0]).text, ""]
