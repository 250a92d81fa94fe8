import pytest

from pocketmt.config.release import DecodingSettings
from pocketmt.contract.text_contract import TextContract
from pocketmt.decoding.keras_stepper import KerasStepper
from pocketmt.export.silence import converter_silenced
from pocketmt.models.storage import load_model
from pocketmt.pretrained.checkpoint import Checkpoint
from pocketmt.pretrained.pieces import read_tokenizer, trim
from pocketmt.runtime.translator import Translator
from pocketmt.tokenizers.special import UNK
from pocketmt.tokenizers.unigram import UnigramTokenizer
from tests.pretrained.checkpoints import edit_json, expected, import_into
from tests.pretrained.parity import Whole
from tests.text.strings import random_strings


@pytest.mark.parametrize("name", ["shared", "separate", "gelu", "keras"])
def test_ids_and_logits_are_those_of_transformers(checkpoints, name):
    whole, theirs = Whole(checkpoints / name), expected(checkpoints / name)
    assert [whole.their_ids(whole.encode(text)) for text in theirs["texts"]] == theirs["ids"]
    stepper = KerasStepper(whole.model, normalised=False)
    assert whole.largest_logit_difference(stepper, theirs) < 1e-4


@pytest.mark.parametrize(
    "name", ["gelu", *(pytest.param(x, marks=pytest.mark.slow) for x in ("shared", "separate"))]
)
def test_saved_packages_translate_as_transformers_does(checkpoints, tmp_path, name):
    whole, theirs = Whole(checkpoints / name, 32), expected(checkpoints / name)
    with converter_silenced():
        from pocketmt.export.candidates import save_candidates

        wide, narrow = save_candidates(
            whole.model, ["float32", "float16"], 1, ("es", "en"), tmp_path
        )
    assert whole.largest_logit_difference(wide.stepper(), theirs) < 1e-4
    assert whole.same_translations(narrow.stepper(), theirs) >= 0.95 * len(theirs["texts"])


@pytest.fixture(scope="module")
def translator(checkpoints, tmp_path_factory):
    imported = import_into(tmp_path_factory.mktemp("imported"), checkpoints / "shared")
    model, contract = load_model(imported / "model"), TextContract.load(imported / "text.json")
    return Translator(KerasStepper(model), contract, DecodingSettings())


@pytest.mark.parametrize(
    ("text", "translation"),
    [
        ("Tengo 12.500 libros.", "I have 12,500 books."),
        ("<p>Tengo {n, number} libros.</p>", "<p>I have {n, number} books.</p>"),
        ("Estoy en casa con Zuleima Etxeberria.", "I am at home with Zuleima Etxeberria."),
        ("Estoy en casa con mi jefa.", "I am at home with the Boss."),
    ],
)
def test_a_model_that_never_saw_a_mark_puts_items_in_their_places(translator, text, translation):
    found = translator.with_glossary({"mi jefa": "the Boss"}).translate(text)
    assert (found.text, "item_misplaced" in found.warnings) == (translation, False)


def test_a_mark_takes_no_space_after_a_bracket(checkpoints, tmp_path):
    contract = TextContract.load(import_into(tmp_path, checkpoints / "separate") / "text.json")
    text = 'a (\ufdd0) y "\ufdd8", ex-\ufdd0 - \ufdd0'
    assert contract.decode(contract.encode_targets([text])[0]) == text


def test_trimming_keeps_what_is_used_and_leaves_any_text_writable(checkpoints):
    rules = read_tokenizer(Checkpoint.open(checkpoints / "shared"), "en")
    target = trim(rules.target, {"▁books"}, {"LATIN"}, most=100)
    assert len(target.pieces) == 100 and "▁books" in target.pieces
    assert "▁books" not in trim(rules.target, (), {"CYRILLIC"}, None).pieces
    whole, trimmed = (
        UnigramTokenizer(rules.model_copy(update={"target": x})) for x in (rules.target, target)
    )
    for text in [*random_strings(200), *rules.target.pieces]:
        before, after = whole.encode_target([text]), trimmed.encode_target([text])
        assert whole.decode(before) == trimmed.decode(after) and (UNK in before) == (UNK in after)


@pytest.mark.parametrize(
    ("target", "token"), [("pt", ">>por<<"), ("pt-BR", ">>pt_BR<<"), ("zh-TW", ">>cmn_Hant<<")]
)
def test_the_language_token_follows_the_target(marian, target, token):
    tags = ("por", "pt_BR", "cmn", "cmn_Hans", "cmn_Hant")
    edit_json(marian / "vocab.json", **{f">>{tag}<<": 1 for tag in tags})
    assert Checkpoint.open(marian).language_token(target) == token
