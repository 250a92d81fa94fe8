"""Cross-attention maps of a model's own translations."""

from collections.abc import Iterable
from dataclasses import dataclass

from pocketmt.decoding.forced import force_decode
from pocketmt.runtime.translator import Translator
from pocketmt.tokenizers.special import STOP

CAUTION = "An attention map shows where weight went. It does not explain the translation."


@dataclass(frozen=True)
class AttentionMap:
    """The attention of each output token over the source tokens of one sentence."""

    source: list[str]
    output: list[str]
    weights: list[list[float]]
    """(output tokens, source tokens)"""


def attention_maps(translator: Translator, text: str) -> list[AttentionMap]:
    """Translate `text`, and return a map per sentence; none if the model has no attention."""
    lines = translator.splitter.split(text)
    sources = [part for line in lines for each in line.sentences for part in each.parts]
    found = [hypotheses[0] for hypotheses in translator.search(sources)]
    outputs = [(*best.ids, STOP) if best.stopped else best.ids for best in found]
    # The last token is never fed back to the decoder.
    followed = force_decode(translator.model, sources, [ids[:-1] for ids in outputs])

    contract = translator.contract
    marks = dict.fromkeys(map(ord, contract.protector.marks), "<ITEM>")

    def labels(ids: Iterable[int]) -> list[str]:
        return [contract.tokens[index].translate(marks) for index in ids]

    return [
        AttentionMap(
            labels((*source, STOP)), labels(output), each.attention.astype(float).round(3).tolist()
        )
        for source, output, each in zip(sources, outputs, followed, strict=True)
        if each.attention is not None
    ]
