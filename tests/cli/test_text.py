import json

import pytest
from typer.testing import CliRunner

from pocketmt.errors import InputError
from pocketmt_cli.app import app


def text(*arguments):
    return CliRunner().invoke(app, ["text", *arguments], catch_exceptions=False).stdout


def test_a_sentence_is_shown_under_every_tokenizer_and_step():
    shown = json.loads(text("The plot was NOT great!", "--json"))
    assert shown["language"] == "en"
    assert shown["tokenizers"]["tokenize_letters"] == ["the", "plot", "was", "not", "great"]
    assert shown["steps"]["remove_stop_words"] == "plot great!"


def test_text_stays_text_and_a_step_may_not_know_the_language():
    shown = text("[red]猫[/red]", "--source", "zh")
    assert "[red]猫[/red]" in shown and "(not for Chinese)" in shown


@pytest.mark.parametrize("arguments", [[" "], ["Hola", "--source", "klingonese"]])
def test_a_wrong_call_is_refused(arguments):
    with pytest.raises(InputError, match="Give a"):
        text(*arguments)
