"""The import stage: from a Marian checkpoint to a model and a text contract."""

import logging
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from pocketmt.contract.text_contract import FORMAT_VERSION, TextContract, TextRules
from pocketmt.models.storage import save_model
from pocketmt.pretrained.checkpoint import Checkpoint
from pocketmt.pretrained.network import build_network
from pocketmt.pretrained.pieces import read_tokenizer, trim, whole_words
from pocketmt.pretrained.results import ImportResult
from pocketmt.pretrained.stand_ins import Pair, choose_stand_ins, with_marks
from pocketmt.pretrained.tensors import Tensors
from pocketmt.text.capitals import standard_capitals
from pocketmt.text.markup import standard_markup
from pocketmt.text.normalise import Normaliser, standard_normalisation
from pocketmt.text.sentence_rules import learn_sentence_rules
from pocketmt.tokenizers.bpe import WORD_START
from pocketmt.tokenizers.unigram import UnigramRules, UnigramTokenizer
from pocketmt.vocabulary.sampling import sample_text
from pocketmt.vocabulary.source_text import SourceRules, learn_source_rules, native_scripts

log = logging.getLogger(__name__)

# Positions are computed, so later stages can rebuild the model for any length.
_LENGTH = 64
_CARRIER_ROWS = 5000


def import_checkpoint(
    folder: Path, tables: Sequence[Path], languages: Sequence[str], most: int | None, out: Path
) -> ImportResult:
    """Write `model/` and text.json to `out`. `tables` hold the user's training pairs.

    `most` limits the pieces of both sides together, beyond those that the pairs need.
    """
    checkpoint, words = Checkpoint.open(folder), Normaliser(standard_normalisation()).words
    whole, tensors = read_tokenizer(checkpoint, languages[1]), Tensors(checkpoint)
    pairs = [
        (" ".join(words(row.source)), " ".join(words(row.target)))
        for table in tables
        for row in sample_text(table).rows.itertuples()
    ]
    sources, targets = zip(*pairs, strict=True)
    tokenizer = UnigramTokenizer(whole)
    read, written = (
        Counter(tokenizer.tokens[x] for x in chain.from_iterable(encode([text]) for text in side))
        for encode, side in ((tokenizer.encode, sources), (tokenizer.encode_target, targets))
    )
    # Names and codes are in Latin letters in any language.
    scripts, half = {"LATIN", *native_scripts([*sources, *targets])}, most and most // 2
    source, target = (
        trim(whole.source, read, scripts, half),
        trim(whole.target, written, scripts, half),
    )
    rules = whole.model_copy(update={"source": source, "target": target})

    source_rules = learn_source_rules(
        pairs, languages, pieces=(whole_words(whole.source), whole_words(whole.target))
    )
    stand_ins = choose_stand_ins(
        build_network(checkpoint, tensors, rules, _LENGTH), rules, _hide(pairs, source_rules), read
    )
    rules = with_marks(rules, stand_ins)
    model = build_network(checkpoint, tensors, rules, _LENGTH, stand_ins)
    save_model(model, out / "model")
    _contract(rules, source_rules, written.total() / max(1, read.total())).save(out / "text.json")

    pieces, kept = (len(each.source.pieces) + len(each.target.pieces) for each in (whole, rules))
    log.info(
        "Imported %s parameters, and %s of %s pieces.",
        *(f"{x:,}" for x in (model.count_params(), kept, pieces)),
    )
    return {
        "parameters": model.count_params(),
        "pieces": pieces,
        "kept": kept,
        "stand_ins": [piece.removeprefix(WORD_START) for piece in stand_ins.values()],
    }


def _hide(pairs: Sequence[Pair], rules: SourceRules) -> list[Pair]:
    protector = rules.protector()
    return [protector.hide_pair(*pair) for pair in pairs[:: 1 + len(pairs) // _CARRIER_ROWS]]


def _contract(tokenizer: UnigramRules, source_rules: SourceRules, ratio: float) -> TextContract:
    """The final stop stays on, since the model learned with it."""
    pieces, protection = set(tokenizer.target.pieces), source_rules.protection
    marks = {
        name: [point for point in getattr(protection, name) if WORD_START + chr(point) in pieces]
        for name in ("marks", "number_marks")
    }
    return TextContract(
        TextRules(
            format_version=FORMAT_VERSION,
            normalisation=standard_normalisation(),
            rewrites=[],
            sentences=learn_sentence_rules([], ratio),
            capitals=standard_capitals(),
            tokenizer=tokenizer,
            markup=standard_markup(),
            **source_rules._replace(protection=protection.model_copy(update=marks))._asdict(),
        )
    )
