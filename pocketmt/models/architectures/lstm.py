"""The plain encoder-decoder: one LSTM reads the source, and another goes on from its state."""

from pocketmt.models.cells import LSTM
from pocketmt.models.recurrent import Recurrent


class Lstm(Recurrent):
    """An LSTM encoder and an LSTM decoder, with no attention."""

    encoder_layer = decoder_layer = LSTM


ARCHITECTURE = Lstm
