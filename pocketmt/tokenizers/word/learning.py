"""Learns a word vocabulary, with its unknown-word chain and tagger, from training sentences."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from pocketmt.config.model import Contractions, TextSettings
from pocketmt.text.protection import MARKS
from pocketmt.tokenizers.characters import most_frequent
from pocketmt.tokenizers.rarity import SentenceIndex, is_wordless
from pocketmt.tokenizers.word.letters import Letters, standard_letters
from pocketmt.tokenizers.word.oov import learn_links
from pocketmt.tokenizers.word.pretokenizer import Pretokenizer, bare, choose_contraction_style
from pocketmt.tokenizers.word.tagger import OPEN_TAGS, PerceptronRules, SuffixRules
from pocketmt.tokenizers.word.tagger_training import (
    perceptron_rules,
    read_conllu,
    suffix_rules,
    train_perceptron,
)
from pocketmt.tokenizers.word.tokenizer import FIRST_WORD, WordRules, first_word, uncapitalised

Sentences = Sequence[Sequence[str]]
"""Each sentence is its space-separated chunks."""


@dataclass(frozen=True)
class WordResources:
    """What a word vocabulary may use besides the corpus: a treebank and vector files' words."""

    source_language: str = ""
    treebank: Path | None = None
    source_listed: Sequence[str] = ()
    """The words of the source's vector file, commonest first."""
    target_listed: Sequence[str] = ()
    extra_words: int = 0


def learn_words(
    sources: Sentences,
    targets: Sentences,
    indexes: tuple[SentenceIndex, SentenceIndex],
    settings: TextSettings,
    resources: WordResources,
) -> WordRules:
    """Learn the rules of a word tokenizer. `indexes` are the source's and the target's.

    A word that occurs in few sentences gets a token only if its side's vector file lists it.
    """
    letters = standard_letters()
    source_style = settings.contractions or _choose_style(sources, resources.source_listed, letters)
    target_style = settings.contractions or _choose_style(targets, resources.target_listed, letters)
    source_counts = count_words(sources, source_style, letters)
    capitalise = _begin_with_capitals(targets, letters)
    target_counts = count_words(targets, target_style, letters, as_pieces=True, recase=capitalise)

    # Each side gets half the vocabulary, plus whatever the other does not use.
    room = settings.vocabulary_size - FIRST_WORD - len(OPEN_TAGS)
    source_words = most_frequent(source_counts, settings.min_count, MARKS)
    target_pieces = most_frequent(target_counts, settings.min_count, [f" {m} " for m in MARKS])
    source_words = _drop_rare(
        source_words, indexes[0], source_style, resources.source_listed, letters
    )
    target_pieces = _drop_rare(
        target_pieces, indexes[1], target_style, resources.target_listed, letters
    )
    target_pieces = target_pieces[: max(room // 2, room - len(source_words))]
    source_words = source_words[: room - len(target_pieces)]
    source_words += islice(
        _extra_words(resources.source_listed, source_words, letters), resources.extra_words
    )

    examples = {*source_counts, *source_words}
    links = learn_links(
        settings.unknown_chain, source_words, examples, resources.source_language, letters
    )
    for link in links:
        # A rare ending could leak most of a rare word.
        common = indexes[0].common_parts((old for old, _ in link.endings), letters.fold)
        link.endings = [change for change in link.endings if change[0] in common]
    return WordRules(
        letters=letters.rules,
        source_contractions=source_style,
        target_contractions=target_style,
        target_pieces=target_pieces,
        source_words=source_words,
        capitalise=capitalise,
        links=links,
        tagger=_learn_tagger(resources) if settings.unknown_tags else None,
        copying=settings.copying,
    )


def count_words(
    sentences: Iterable[Sequence[str]],
    style: Contractions,
    letters: Letters,
    as_pieces: bool = False,
    recase: bool = True,
) -> Counter[str]:
    """Count words, or with `as_pieces` pieces with their spaces.

    With `recase`, a sentence's first word is counted in the case that it usually has elsewhere.
    """
    split = Pretokenizer(letters, style).split
    counts: Counter[str] = Counter()
    firsts: Counter[str] = Counter()
    for chunks in sentences:
        pieces = split(chunks) if as_pieces else list(map(bare, split(chunks)))
        if recase and (first := first_word(pieces, letters)) is not None:
            firsts[pieces.pop(first)] += 1
        counts.update(pieces)
    inside = counts.copy()
    for piece, count in firsts.items():
        small = uncapitalised(piece, letters)
        counts[small if inside[small] > inside[piece] else piece] += count
    return counts


def _drop_rare(
    pieces: Iterable[str],
    index: SentenceIndex,
    style: Contractions,
    listed: Iterable[str],
    letters: Letters,
) -> list[str]:
    split = Pretokenizer(letters, style).split

    def words_of(chunk: str) -> list[str]:
        # Rosa counts towards rosa, since it may start a sentence, but not the reverse.
        words = list(map(bare, split([chunk])))
        return [*words, *map(letters.uncapitalised, words)]

    allowed = index.common_words(words_of).union(listed)
    return [piece for piece in pieces if bare(piece) in allowed or is_wordless(piece)]


def _choose_style(sentences: Sentences, listed: Sequence[str], letters: Letters) -> Contractions:
    if not listed:
        return "whole"
    counts = Counter(chunk for chunks in sentences for chunk in chunks)
    return choose_contraction_style(letters, counts.items(), listed)


def _begin_with_capitals(sentences: Sentences, letters: Letters) -> bool:
    starts = Counter(chunks[0][0] for chunks in sentences if chunks)
    capitals = sum(count for start, count in starts.items() if letters.has_capital(start))
    small = sum(count for start, count in starts.items() if letters.capitalised(start) != start)
    return capitals > small


def _extra_words(listed: Iterable[str], words: Sequence[str], letters: Letters) -> Iterable[str]:
    """Yield a vector file's words that the vocabulary lacks.

    Names are skipped: an unknown name is copied, but a known one might be mistranslated.
    """
    # A file's pelicula must not hide the vocabulary's película from the chain.
    taken = set(map(letters.fold, words))
    return (word for word in listed if letters.is_plain(word) and letters.fold(word) not in taken)


def _learn_tagger(resources: WordResources) -> SuffixRules | PerceptronRules:
    if resources.treebank:
        return perceptron_rules(train_perceptron(list(read_conllu(resources.treebank))))
    return suffix_rules(resources.source_language)
