import pytest

from pocketmt.config.model import TextSettings
from pocketmt.contract.assembly import Assembler
from pocketmt.contract.splitting import Splitter
from pocketmt.contract.text_contract import TextContract
from pocketmt.export.probes import sentences_in
from pocketmt.runtime.translator import Translator
from pocketmt.storage.files import read_json
from pocketmt.text.final_stops import learn_final_stops
from pocketmt.vocabulary.learning import learn_contract
from tests.text.strings import misspelt, random_endings, random_strings


def parts(splitter, text):
    return [part for line in splitter.split(text) for each in line.sentences for part in each.parts]


def translated(contract, source, output):
    """What the model sees of `source`, and the translation if it then writes `output`."""
    splitter = Splitter(contract, 64)
    [line] = splitter.split(source)
    [sentence] = line.sentences
    finished = Assembler(contract).finish(sentence, [output])
    return " ".join(map(contract.decode, sentence.parts)), finished.text


@pytest.mark.parametrize(
    ("source", "seen", "output", "translation"),
    [
        ("Muy mala.", "Muy mala", "Very bad", "Very bad."),
        ("muy mala . ", "muy mala", "very bad", "very bad."),
        ("Muy mala", "Muy mala", "Very bad", "Very bad"),
        ("MUY MALA.", "muy mala", "very bad", "VERY BAD."),
        ("Muy mala.", "Muy mala", "Very bad!", "Very bad!"),
        ("Muy mala.", "Muy mala", "« Nul. »", "« Nul. »"),
        ("Son estos.", "Son estos", "These:", "These:"),
        ("En EE. UU.", "En EE. UU", "In the U.S.", "In the U.S."),
        ("En EE. UU.", "En EE. UU", "In America", "In America."),
        ('Dijo "no".', 'Dijo "no"', 'He said "no."', 'He said "no."'),
        ('Dijo "no."', 'Dijo "no"', 'He said "no"', 'He said "no".'),
        ("(Pan, etc.).", "Pan, etc", "Bread, etc", "(Bread, etc.)."),
        ("¿Y qué?.", "¿Y qué?", "So what?", "So what?"),
        ("Mira a.es/b.", "Mira \ufdd0", "See \ufdd0", "See a.es/b."),
        ("Mira {a.}", "Mira \ufdd0", "See \ufdd0", "See {a.}"),
        ("Pues...", "Pues...", "Well", "Well"),
        ("Pues…", "Pues…", "Well", "Well"),
        ("¡No!", "¡No!", "No", "No"),
        ("Muy mala.", "Muy mala", "", "Muy mala."),
        (".", "", "", "."),
    ],
)
def test_the_stop_is_taken_off_and_put_back(contract, source, seen, output, translation):
    assert translated(contract, source, output) == (seen, translation)


@pytest.mark.parametrize(
    ("pair", "learned"),
    [
        (("Muy mala.", "Very bad."), ("Muy mala", "Very bad")),
        (("muy mala .\u00a0", "very bad .\u200b"), ("muy mala", "very bad")),
        (("muy mala", "Very bad."), ("muy mala", "Very bad.")),
        (("Muy mala.", "Very bad!"), ("Muy mala", "Very bad!")),
        (("¡Vete!", "Go."), ("¡Vete!", "Go.")),
        (("Pues.", "Well..."), ("Pues", "Well...")),
        (("Pues . . .", "Well."), ("Pues . . .", "Well.")),
        (("En América.", "In the U.S."), ("En América", "In the U.S.")),
        (("Es la 3.5.", "It is 3.5."), ("Es la 3.5", "It is 3.5")),
        (('Dijo "no".', 'He said "no."'), ('Dijo "no"', 'He said "no."')),
        (("Sí. No.", "Yes. No."), ("Sí. No", "Yes. No")),
        ((".", "Stop."), (".", "Stop.")),
        (("Punto.", "."), ("Punto", ".")),
    ],
)
def test_what_the_model_learns_from_a_pair(contract, pair, learned):
    [source], [target] = contract.encode_pairs([pair[0]], [pair[1]])
    assert (contract.decode(source), contract.decode(target)) == learned


@pytest.mark.parametrize(
    ("pairs", "source", "target"),
    [
        ([("a.", "好。"), ("a.", "好。"), ("a.", "好.")], ".", "。."),
        ([("好。", "अच्छा।"), ("好？", "अच्छा?")], ".。", "।"),
        ([("a.", "ดี"), ("a.", "ดี"), ("a.", "พ.ศ.")], ".", ""),
        ([("ดี", "Good."), ("ดี", "Good?"), ("ดี", "Good.")], ".", "."),
        ([("a.", "b. "), *[("casa", "house")] * 20], ".", "."),
    ],
    ids=["Chinese", "Hindi", "into Thai", "from Thai", "mostly a dictionary"],
)
def test_stops_are_learned_from_the_corpus(pairs, source, target):
    assert learn_final_stops(pairs).model_dump() == {"source": source, "target": target}


@pytest.mark.parametrize("stop", ["。", "।", "။", ""])
def test_the_target_language_s_own_stop_is_put_back(tmp_path, stop):
    learn_contract(["好。"], [f"b{stop}"], TextSettings()).save(tmp_path / "text.json")
    # A runtime of format 1 would give the model the stop, so it must refuse this file.
    assert read_json(tmp_path / "text.json")["format_version"] > 1
    contract = TextContract.load(tmp_path / "text.json")
    for source in ("很好。", "很好."):
        for output in ("b", f"b{stop}"):
            assert translated(contract, source, output) == ("很好", f"b{stop}")


@pytest.mark.parametrize("tokenizer", ["contract", "words"])
def test_any_text_gives_the_same_ids_with_and_without_a_stop(request, tokenizer):
    contract = request.getfixturevalue(tokenizer)
    splitter = Splitter(contract, 16)
    texts = map(contract.normalise, [*random_strings(200), *random_endings(600)])
    # A second stop would make an ellipsis.
    for text in (each for each in texts if not each.endswith(".")):
        assert parts(splitter, text + ".") == parts(splitter, text), text
        assert parts(splitter, text + " .") == parts(splitter, text), text


def test_training_and_translation_give_the_model_the_same_ids(contract):
    splitter = Splitter(contract, 256)
    texts = [contract.normalise("la película" + each) for each in random_endings(600, seed=1)]
    # What stands around a sentence is taken off only in translation.
    frames = {x: [s.frame for line in splitter.split(x) for s in line.sentences] for x in texts}
    texts = [text for text in texts if frames[text] == [("", "")]]
    assert len(texts) > 200
    hidden = [contract.protector.plain_quotes(contract.protector.hide(text)) for text in texts]
    sources, _ = contract.encode_pairs(hidden, hidden)
    assert [[ids] for ids in sources] == [parts(splitter, text) for text in texts]


def test_a_trained_model_gives_the_same_words_with_and_without_a_stop(tiny_bundle):
    sentences = [each for each in sentences_in("es") if each.endswith(".")]
    bare = [each[:-1] for each in sentences] + misspelt(each[:-1] for each in sentences[:10])
    bare.append(", ".join(bare[:8]))
    translator = Translator.load(tiny_bundle)
    without, stopped = (translator.translate_many(each + end for each in bare) for end in ("", "."))
    assert stopped[-1].was_split
    for plain, full in zip(without, stopped, strict=True):
        assert full.text in (plain.text, plain.text + ".") and full.score == plain.score
    assert all(each.text.endswith(".") for each in stopped[: len(sentences)])
    assert sum(each.text.endswith(".") for each in without) < len(without) / 4
