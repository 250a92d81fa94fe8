from pydantic import Field

from pocketmt.config.base import Section


class ProxySettings(Section):
    """The small translator that each arm trains. It has 2 encoder layers and 1 decoder layer."""

    steps: int = Field(800, ge=1)
    """Batches to train on, the same for every arm."""
    batch_tokens: int = Field(2000, ge=32)
    """Tokens in a batch."""
    width: int = Field(96, ge=8, multiple_of=8)
    """The size of embeddings and hidden states."""
    vocabulary_size: int = Field(2000, ge=400, le=64000)
    """The most tokens to learn."""
    seed: int = Field(1, ge=0, lt=2**31)
    """The same for every arm."""


class AblationSettings(Section):
    """The experiment that decides how the training text is cleaned."""

    enabled: bool = True
    """Whether to run it."""
    steps: tuple[str, ...] = ("drop_flagged", "lowercase")
    """Cleaning steps to try, each alone against no cleaning."""
    force: tuple[str, ...] = ()
    """Cleaning steps to apply whatever the experiment says."""
    min_gain: float = Field(1.0, ge=0)
    """The dev chrF that a step must gain, so that the luck of one seed cannot choose it."""
    proxy: ProxySettings = ProxySettings()
