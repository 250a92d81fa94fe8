"""A small word vocabulary, with enough inflected forms to learn endings from."""

from itertools import cycle

from pocketmt.config.model import TextSettings
from pocketmt.export.probes import sentences_in
from pocketmt.tokenizers.word.learning import WordResources
from pocketmt.vocabulary.learning import learn_contract

_FORMS = """
    Me llamo María y tengo 12345.
    Ellos cantaron, hablaron, miraron y llegaron.
    El conocimiento, el descubrimiento y el agradecimiento.
"""
EVERY_LINK = ("case", "lemma", "spelling", "stem", "ngrams")


def word_contract(resources=None, **settings):
    sources = [*sentences_in("es"), *_FORMS.strip().split("\n")]
    settings.setdefault("unknown_chain", EVERY_LINK)
    chosen = TextSettings(tokenizer="word", min_count=1, **settings)
    return learn_contract(
        sources, sentences_in("en"), chosen, resources=resources or WordResources(), min_sentences=1
    ).changed(names=None)  # Left to the unknown-word chain, as names in lower case are.


def spanish_words(**settings):
    return word_contract(WordResources(source_language="es"), **settings)


def conllu_line(number, word, tag):
    return "\t".join([str(number), word, "_", tag, *"______"])


def write_treebank(path):
    """Each verb and noun stands once, so only its place in the sentence tells what it is."""
    endings = cycle(["./PUNCT", "de/ADP Ana/PROPN", "en/ADP 1999/NUM", "3/NUM veces/NOUN"])
    sentences = [
        f"Ella/PRON {letter}o{letter}a/VERB la/DET {letter}i{letter}a/NOUN {next(endings)}"
        for letter in "bcdfglmnprstv"
    ]
    blocks = (
        "\n".join(conllu_line(at, *word.split("/")) for at, word in enumerate(each.split(), 1))
        for each in sentences
    )
    path.write_text("\n\n".join(blocks), "utf-8")
    return path
