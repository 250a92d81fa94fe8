"""What the recurrent architectures share: input, readout, and a decoder without attention."""

import keras
from keras import ops

from pocketmt.config.model import ModelSettings
from pocketmt.models.base import Seq2Seq
from pocketmt.models.cells import BidirectionalGRU, Cell
from pocketmt.models.layers import LayerNorm, Linear, Tensor, Tensors
from pocketmt.models.scan import scan
from pocketmt.tokenizers.special import PAD


class Recurrent(Seq2Seq):
    """An encoder-decoder whose decoder sees the source only through its first state."""

    encoder_layer: type[Cell | BidirectionalGRU]
    decoder_layer: type[Cell]
    decoder_widths = 1
    """The decoder's size, in widths."""
    output_widths = 1
    """The size of what `readout` is given."""

    def __init__(
        self, settings: ModelSettings, vocabulary_size: int, max_length: int, output_size: int
    ) -> None:
        super().__init__(settings, vocabulary_size, max_length, output_size)
        width, rate, tokens = settings.width, settings.recurrent_dropout, self.embedding
        self.encoder = self.encoder_layer(tokens.source_width, width, rate, "encoder")
        self.decoder = self.decoder_layer(
            tokens.target_width, self.decoder_widths * width, rate, "decoder"
        )
        self.dropout = keras.layers.Dropout(settings.dropout, name="dropout")
        if not settings.one_hot:
            # The tied output layer needs features of the embeddings' width, at unit scale.
            self.narrow = Linear(self.output_widths * width, width, "narrow")
            self.norm = LayerNorm(width, "norm")

    @property
    def feature_width(self) -> int:
        """F. With one-hot tokens the decoder's output is not projected down to the width."""
        return self.settings.width * (self.output_widths if self.settings.one_hot else 1)

    def features(self, source_ids: Tensor, target_ids: Tensor, training: bool = False) -> Tensor:
        """(B, S), (B, T) -> (B, T, F), with teacher forcing."""
        first, _ = self.encoder.read(*self.source(source_ids, training), training)
        advance = self.decoder.step_function(first, training)
        _, outputs = scan(advance, first, self.target(target_ids, training))
        return self.readout(outputs, training)

    def encode(self, source_ids: Tensor) -> tuple[Tensors, Tensors]:
        """(B, S) -> no encoder output, and the encoder's last state."""
        first, _ = self.encoder.read(*self.source(source_ids), training=False)
        return {}, dict(zip(self.decoder.state_names, first, strict=True))

    def step(
        self, tokens: Tensor, position: Tensor, state: Tensors, encoded: Tensors
    ) -> tuple[Tensor, Tensors, Tensor | None]:
        """(H,), (1,) -> logits (H, V), the next state, and no attention."""
        names = self.decoder.state_names
        before = tuple(state[name] for name in names)
        after = self.decoder.step_function(before)(before, self.target(tokens))
        logits = self.logits(self.readout(ops.expand_dims(after[0], 1)))
        return logits, dict(zip(names, after, strict=True)), None

    def source(self, ids: Tensor, training: bool = False) -> tuple[Tensor, Tensor]:
        """(B, S) -> the encoder's input, and (B, S, 1) that is 0 at padding and otherwise 1."""
        # Dropout would take whole tokens out of a one-hot source.
        x = self.dropout(
            self.embedding.source(ids), training=training and not self.settings.one_hot
        )
        return x, ops.expand_dims(ops.cast(ops.not_equal(ids, PAD), "float32"), 2)

    def target(self, ids: Tensor, training: bool = False) -> Tensor:
        """(B, T) or (H,) -> the decoder's projected input."""
        return self.decoder.project(self.dropout(self.embedding.target(ids), training=training))

    def readout(self, outputs: Tensor, training: bool = False) -> Tensor:
        """Decoder outputs (B, T, N) -> features (B, T, F)."""
        if self.settings.one_hot:
            return outputs
        return self.norm(self.narrow(self.dropout(outputs, training=training)))
