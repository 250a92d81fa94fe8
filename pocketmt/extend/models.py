"""What an architecture's plug-in needs. Importing it loads Keras."""

from pocketmt.config.model import ModelSettings
from pocketmt.models.base import Seq2Seq
from pocketmt.models.cells import GRU, LSTM, BidirectionalGRU
from pocketmt.models.layers import Attention, Block, FeedForward, LayerNorm, Linear, padding_mask
from pocketmt.models.recurrent import Recurrent

__all__ = [
    "GRU",
    "LSTM",
    "Attention",
    "BidirectionalGRU",
    "Block",
    "FeedForward",
    "LayerNorm",
    "Linear",
    "ModelSettings",
    "Recurrent",
    "Seq2Seq",
    "padding_mask",
]
