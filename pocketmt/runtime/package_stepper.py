"""Adapting the fixed shapes of saved packages to the batches that beam search uses."""

from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pocketmt.decoding.stepper import Step, Tensors
from pocketmt.errors import CheckFailed
from pocketmt.runtime.interpreter import LENGTHS, Interpreter
from pocketmt.runtime.manifest import ENCODED, NEXT_STATE, STATE
from pocketmt.runtime.package import Array, read_package
from pocketmt.tokenizers.special import PAD, START, STOP, UNK

Run = Callable[[Mapping[str, Array]], dict[str, Array]]
"""Runs a package on a batch of calls: inputs (calls or 1, ...) give outputs (calls, ...).

Inputs that the package does not take are ignored.
"""


class Overflow(CheckFailed):
    """A value overflowed float16."""


class PackageStepper:
    """A `Stepper` over an encoder package and a decoder package of `rows` hypotheses a call."""

    def __init__(self, encoder: Run, decoder: Run, max_length: int, rows: int) -> None:
        self.encoder, self.decoder = encoder, decoder
        self.max_length, self.rows = max_length, rows
        self.state_size = 0
        self.skips_padding = False
        """Whether the encoder's dense layers skip the padding that `encode` adds."""

    @classmethod
    def interpreted(cls, encoder_path: Path, decoder_path: Path) -> "PackageStepper":
        """Load both packages into the NumPy interpreter."""
        encoder = Interpreter(read_package(encoder_path))
        # A float16 encoder's outputs are already rounded, so the decoder need not round them.
        rounded = [out.name for out in encoder.program.outputs if out.name in encoder.rounded]
        decoder = Interpreter(read_package(decoder_path), rounded)
        shapes = {each.name: each.shape for each in encoder.program.inputs + decoder.program.inputs}
        stepper = cls(encoder.run, decoder.run, shapes["source_ids"][1], shapes["tokens"][0])
        # Masked padding changes no bit of the logits. A plug-in's encoder may use its rows in
        # some other way, so try it.
        whole = stepper._probe()
        stepper.skips_padding = True
        stepper.skips_padding = whole is not None and whole == stepper._probe()
        return stepper

    def _probe(self) -> bytes | None:
        """The first logits of a short source, or None if they overflow."""
        encoded, state = self.encode(np.array([[UNK, STOP]], np.int32))
        self.state_size = sum(each.size for each in state.values())
        try:
            return self.step(np.array([START], np.int32), 0, state, encoded)[0].tobytes()
        except Overflow:
            return None

    def encode(self, source_ids: NDArray[np.int32]) -> tuple[Tensors, Tensors]:
        """Map ids (sentences, length) to the encoder output and first state, (sentences, ...)."""
        padded = np.full((len(source_ids), 1, self.max_length), PAD, np.int32)
        padded[:, 0, : source_ids.shape[1]] = source_ids
        inputs = {"source_ids": padded}
        if self.skips_padding:
            inputs[LENGTHS] = np.array([[source_ids.shape[1], self.max_length]], np.int32)
        outputs = {name: x[:, 0] for name, x in self.encoder(inputs).items()}
        # `step` counts sentences from the encoder output, so add a placeholder if there is none.
        encoded = _take_prefixed(ENCODED, outputs) or {
            "none": np.zeros(len(source_ids), np.float32)
        }
        return encoded, _take_prefixed(STATE, outputs)

    def step(
        self, tokens: NDArray[np.int32], position: int, state: Tensors, encoded: Tensors
    ) -> Step:
        """Advance each hypothesis by one token.

        `tokens` is (hypotheses,), grouped by sentence, and `state` is (hypotheses, ...). `encoded`
        is (sentences, ...). Returns logits (hypotheses, vocabulary), the next state, and attention
        (hypotheses, max_length) if the decoder has it.
        """
        sentences = len(next(iter(encoded.values())))
        width = len(tokens) // sentences
        calls_each = -(-width // self.rows)
        # Pad to whole calls by repeating each sentence's last hypothesis.
        slots = np.arange(calls_each * self.rows)
        taken = np.arange(sentences)[:, None] * width + np.minimum(slots, width - 1)
        is_real = np.tile(slots < width, sentences)
        exact_fit = width == len(slots)

        def to_calls(x: Array) -> Array:
            return (x if exact_fit else x[taken]).reshape(-1, self.rows, *x.shape[1:])

        def from_calls(x: Array) -> Array:
            rows = x.reshape(-1, *x.shape[2:])
            return rows if exact_fit else rows[is_real]

        inputs = {"tokens": to_calls(tokens), "position": np.full((1, 1), position, np.int32)}
        inputs |= {STATE + name: to_calls(x) for name, x in state.items()}
        for name, x in encoded.items():
            inputs[ENCODED + name] = (x if calls_each == 1 else x.repeat(calls_each, 0))[:, None]
        outputs = self.decoder(inputs)
        if not np.isfinite(outputs["logits"]).all():
            raise Overflow(
                "The packages gave logits that are not finite: the model's values are too large "
                "for float16. Lower the learning rates, or use `--set export.precision=float32`."
            )
        next_state = {
            name: from_calls(x) for name, x in _take_prefixed(NEXT_STATE, outputs).items()
        }
        attention = from_calls(outputs["attention"]) if "attention" in outputs else None
        return from_calls(outputs["logits"]), next_state, attention


def _take_prefixed(prefix: str, tensors: Tensors) -> Tensors:
    return {name.removeprefix(prefix): x for name, x in tensors.items() if name.startswith(prefix)}
