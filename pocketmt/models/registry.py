from pocketmt.config.model import ModelSettings
from pocketmt.models.base import Seq2Seq
from pocketmt.models.hybrid import Hybrid
from pocketmt.models.transformer import Transformer

ARCHITECTURES: dict[str, type[Seq2Seq]] = {"hybrid": Hybrid, "transformer": Transformer}


def build_model(settings: ModelSettings, vocabulary_size: int, max_length: int) -> Seq2Seq:
    return ARCHITECTURES[settings.architecture](settings, vocabulary_size, max_length)
