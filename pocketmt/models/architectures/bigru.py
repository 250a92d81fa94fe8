"""Forward and reverse GRUs, joined as the first state of a decoder twice as wide."""

from pocketmt.models.cells import GRU, BidirectionalGRU
from pocketmt.models.recurrent import Recurrent


class BiGru(Recurrent):
    """A bidirectional GRU encoder and a GRU decoder, with no attention."""

    encoder_layer, decoder_layer = BidirectionalGRU, GRU
    decoder_widths = output_widths = 2


ARCHITECTURE = BiGru
