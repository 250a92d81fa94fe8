"""The plain Transformer. Its decoding state is the keys and values of the target so far."""

from keras import ops

from pocketmt.config.model import ModelSettings
from pocketmt.models.layers import MASKED, Attention, Tensor, Tensors
from pocketmt.models.stack import History, LayerStack


class CausalAttention(History):
    """Decoder self-attention, masked so that no position sees a later one."""

    def __init__(self, settings: ModelSettings, max_length: int) -> None:
        super().__init__(settings, max_length)
        self.attention = Attention(settings, "attention")
        self.heads, self.depth = settings.heads, settings.width // settings.heads
        self.max_length = max_length

    def call(self, x: Tensor) -> Tensor:
        """(B, T, W) -> (B, T, W)"""
        positions = ops.arange(ops.shape(x)[1], dtype="int32")
        future = ops.cast(positions[None, :] > positions[:, None], "float32") * MASKED
        return self.attention(x, *self.attention.keys_and_values(x), future)[0]

    def first_state(self, sentences: Tensor) -> Tensors:
        """An empty key-value cache: two of (B, heads, max_length, depth)."""
        shape = (sentences, self.heads, self.max_length, self.depth)
        return {"past_keys": ops.zeros(shape), "past_values": ops.zeros(shape)}

    def step(self, x: Tensor, position: Tensor, state: Tensors) -> tuple[Tensor, Tensors]:
        """(H, 1, W) -> (H, 1, W), and the cache with this position added."""
        # Core ML's shapes are fixed, so the cache has its full length and fills slot by slot.
        slots = ops.arange(self.max_length, dtype="int32")
        this_slot = ops.cast(ops.equal(slots, position), "float32")[:, None]
        future = ops.cast(slots > position, "float32") * MASKED
        key, value = self.attention.keys_and_values(x)
        keys = state["past_keys"] + this_slot * key
        values = state["past_values"] + this_slot * value
        attended, _ = self.attention(x, keys, values, future)
        return attended, {"past_keys": keys, "past_values": values}


class Transformer(LayerStack):
    """A pre-norm Transformer with tied embeddings."""

    history_layer = CausalAttention


ARCHITECTURE = Transformer
