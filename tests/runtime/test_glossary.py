import json

import pandas as pd
import pytest

from pocketmt.errors import InputError
from pocketmt.runtime.glossary_file import read_glossary
from pocketmt.runtime.translator import Translator
from pocketmt.runtime.verification import verify_bundle
from tests.commands import pocketmt
from tests.runtime.word_by_word import Scripted
from tests.stored.archives import ARCHIVES, unpack

TERMS = {
    "película": "film",
    "película larga": "feature",
    "Mira": "Mira",
    "Es el final.": "That's all, folks.",
    "plan 9": "Plan Nine",
}


@pytest.mark.parametrize(
    ("text", "translation"),
    [
        ("La película es triste.", "The film is sad."),
        ("La PELÍCULA es triste.", "The film is sad."),
        ("Película", "Film"),
        ("película", "film"),
        ("Película y final.", "Film and ending."),
        ("La película larga y la película", "The feature and the film"),
        ("Las películas de mira", "Las películas of Mira"),
        ("es el final.", "That's all, folks."),
        ("Es larga. Es el final. Es triste.", "Is long. That's all, folks. Is sad."),
        ("Es el plan 9 y el plan 90", "Is the Plan Nine and the plan 90"),
        ("Es <b>película</b>: example.com/película", "Is <b>film</b>: example.com/película"),
    ],
)
def test_terms_match_whole_words_in_any_case_the_longest_first(contract, text, translation):
    assert Scripted(contract).with_glossary(TERMS).translate(text).text == translation


def test_a_term_is_found_between_chinese_characters(contract):
    glossary = contract.with_glossary({"电影": "film"}).glossary
    assert glossary.find("好电影啊", []) == [(1, 3, "term", "film")]


@pytest.mark.parametrize("suffix", ["tsv", "csv", "xlsx", "jsonl"])
def test_any_file_of_pairs_is_a_glossary(tmp_path, suffix):
    table, path = pd.DataFrame({"en": TERMS.values(), "es": list(TERMS)}), tmp_path / f"a.{suffix}"
    if suffix == "xlsx":
        table.to_excel(path, index=False)
    elif suffix == "jsonl":
        table.to_json(path, orient="records", lines=True)
    else:
        table.to_csv(path, sep="\t" if suffix == "tsv" else ",", index=False, encoding="utf-8-sig")
    assert read_glossary(path, ("es", "en")) == TERMS


def test_a_term_with_no_translation_is_refused(tmp_path):
    (path := tmp_path / "terms.tsv").write_text("es\ten\ncasa\thouse\nperro\tdog\nAcme\t\n")
    with pytest.raises(InputError, match="write it on both sides"):
        read_glossary(path, ("es", "en"))


def test_a_bundle_carries_its_glossary_and_a_later_one_overrides_it(tiny_model, tmp_path):
    tiny_model.export(tmp_path, precision="float16", terms={"película": "flick", "casa": "pad"})
    bundle, text = tmp_path / "bundle", "La película está en la casa."
    assert verify_bundle(bundle) == []
    assert {"flick", "pad"} <= set(Translator.load(bundle).translate(text).text[:-1].split())
    (tmp_path / "more.tsv").write_text("es\ten\ncasa\tabode\n")
    flags = (f"--bundle={bundle}", "--glossary=more.tsv", "--json")
    [entry] = json.loads(pocketmt(tmp_path, "translate", *flags, text).stdout)["translations"]
    assert {"flick", "abode"} <= set(entry["text"][:-1].split())
    assert 0 <= entry["confidence"] <= 1 and entry["reliable"] == (not entry["warnings"])


def test_a_bundle_of_format_1_takes_a_glossary_and_is_never_called_reliable(tmp_path):
    bundle = unpack(ARCHIVES[0], tmp_path)[0] / "artifacts/projects/es-en/current/bundle"
    found = Translator.load(bundle).with_glossary({"casa": "abode"}).translate("La casa es grande.")
    assert "abode" in found.text and "uncalibrated" in found.warnings and not found.reliable
