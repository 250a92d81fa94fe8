"""Learning a text contract from the training set."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from pocketmt.cleaning.rewrite_tables import rewrite_table
from pocketmt.config.model import TextSettings
from pocketmt.contract.text_contract import (
    FORMAT_VERSION,
    Preprocessor,
    RewriteRules,
    TextContract,
    TextRules,
    TokenizerRules,
    build_tokenizer,
    drop_guessing_links,
)
from pocketmt.errors import InputError
from pocketmt.text.capitals import Capitals, standard_capitals
from pocketmt.text.final_stops import learn_final_stops
from pocketmt.text.markup import standard_markup
from pocketmt.text.normalise import standard_normalisation
from pocketmt.text.sentence_rules import SentenceRules, learn_sentence_rules
from pocketmt.tokenizers.bpe import byte_rules, learn_bpe, mark_source_only
from pocketmt.tokenizers.characters import learn_characters
from pocketmt.tokenizers.rarity import MIN_SENTENCES, SentenceIndex, select_safe_parts
from pocketmt.tokenizers.word.learning import WordResources, learn_words
from pocketmt.vocabulary.source_text import DEFAULT_LANGUAGES, SourceRules, learn_source_rules

_SAMPLE_ROWS = 100_000
_OPENING_MARKS = re.compile(r"^\W+")


def learn_contract(
    sources: Sequence[str],
    targets: Sequence[str],
    settings: TextSettings,
    rewrites: Sequence[str] = (),
    resources: WordResources | None = None,
    origins: Sequence[int] | None = None,
    min_sentences: int = MIN_SENTENCES,
    source_rules: SourceRules | None = None,
) -> TextContract:
    """Learn the vocabulary of both sides. `rewrites` are names of cleaning steps, applied in order.

    Text that occurs in fewer than `min_sentences` distinct sentences of a side is kept out of the
    contract. `origins[i]` is the index of the pair that pair i is a variant of, or i itself.
    `source_rules` are those that hid the pairs' items. By default they are learned here.
    """
    rewrite_rules = [RewriteRules(name=n, replacements=rewrite_table(n)) for n in rewrites]
    preprocessor = Preprocessor(standard_normalisation(), rewrite_rules)

    source_counts = Counter(word for text in sources for word in preprocessor.source_words(text))
    target_counts = Counter(word for text in targets for word in preprocessor.words(text))
    if not source_counts or not target_counts:
        raise InputError(
            "One side of the training set has no text to learn a vocabulary from. "
            "Check the corpus with `pocketmt preview`."
        )
    if not source_rules:
        pairs = list(zip(sources, targets, strict=False))
        source_rules = learn_source_rules(pairs, DEFAULT_LANGUAGES, min_sentences)
    indexes = (
        SentenceIndex(map(preprocessor.source_words, sources), origins, min_sentences),
        SentenceIndex(map(preprocessor.words, targets), origins, min_sentences),
    )
    learned: TokenizerRules
    if settings.tokenizer == "word":
        sentences = (
            list(map(preprocessor.source_words, sources)),
            list(map(preprocessor.words, targets)),
        )
        learned = learn_words(*sentences, indexes, settings, resources or WordResources())
    elif settings.tokenizer == "char":
        learned = learn_characters(source_counts, target_counts, indexes, settings)
    elif settings.tokenizer == "byte":
        learned = byte_rules()
    else:
        learned = learn_bpe(source_counts + target_counts, settings.vocabulary_size)
        # Any piece built from a rare piece is rare too, so the remaining merges still work.
        kept = select_safe_parts(learned.pieces, indexes)
        learned.pieces = [piece for piece in learned.pieces if piece in kept]
        learned = mark_source_only(learned, target_counts)

    tokenizer = build_tokenizer(drop_guessing_links(learned), Capitals(standard_capitals()))
    written = _count_tokens(tokenizer.encode_target, target_counts)
    ratio = written / max(1, _count_tokens(tokenizer.encode, source_counts))
    stride = 1 + len(sources) // _SAMPLE_ROWS
    sentence_rules = learn_sentence_rules(map(preprocessor.words, sources[::stride]), ratio)
    final_stops = learn_final_stops(zip(sources[::stride], targets[::stride], strict=False))
    # Abbreviations are looked for before the rewrites.
    written_sources = (
        SentenceIndex(map(preprocessor.words, sources), origins, min_sentences)
        if rewrites
        else indexes[0]
    )
    return TextContract(
        TextRules(
            format_version=FORMAT_VERSION,
            normalisation=standard_normalisation(),
            rewrites=rewrite_rules,
            sentences=_drop_rare_abbreviations(sentence_rules, written_sources),
            final_stops=final_stops,
            capitals=standard_capitals(),
            tokenizer=learned,
            markup=standard_markup(),
            **source_rules._asdict(),
        )
    )


def _drop_rare_abbreviations(rules: SentenceRules, sources: SentenceIndex) -> SentenceRules:
    built_in = set(learn_sentence_rules([], 1).abbreviations)
    common = sources.common_words(lambda chunk: [_OPENING_MARKS.sub("", chunk).casefold()])
    kept = [each for each in rules.abbreviations if each in built_in or each.casefold() in common]
    return rules.model_copy(update={"abbreviations": kept})


def _count_tokens(encode: Callable[[list[str]], list[int]], word_counts: Counter[str]) -> int:
    return sum(len(encode([word])) * count for word, count in word_counts.items())
