"""A translator whose model is a dictionary, so that what the text steps do is plain to see."""

import re
from types import SimpleNamespace

from pocketmt.config.release import DecodingSettings
from pocketmt.decoding.beam import Hypothesis
from pocketmt.runtime.translator import Translator

WORDS = {
    "la": "the", "el": "the", "película": "movie", "es": "is", "muy": "very", "larga": "long",
    "final": "ending", "triste": "sad", "y": "and", "de": "of", "mensaje": "message",
    "mensajes": "messages", "tienes": "you have", "dijo": "said", "aquí": "here", "mira": "look",
}  # fmt: skip


def word_by_word(text):
    def replace(match):
        found = WORDS.get(match[0].lower(), match[0])
        return found.capitalize() if match[0].istitle() else found

    # English puts the adjective first.
    return re.sub(r"\w+", replace, re.sub("final triste", "triste final", text))


class Scripted(Translator):
    """`write` maps what the model sees to what it writes. `seen` collects the former."""

    def __init__(self, contract, write=word_by_word):
        super().__init__(SimpleNamespace(max_length=200), contract, DecodingSettings())
        self.write, self.seen = write, []

    def with_glossary(self, entries):
        return Scripted(self.contract.with_glossary(entries), self.write)

    def search(self, parts):
        self.seen += (texts := list(map(self.contract.decode, parts)))
        outputs = self.contract.encode_targets(map(self.write, texts))
        return [[Hypothesis(tuple(ids), 0, 0, True)] for ids in outputs]
