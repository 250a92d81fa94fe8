"""A checkpoint imported whole, with no marks, so that it can be compared with transformers."""

import numpy as np

from pocketmt.config.release import DecodingSettings
from pocketmt.decoding.beam import beam_search
from pocketmt.pretrained.checkpoint import Checkpoint
from pocketmt.pretrained.network import build_network, checkpoint_ids
from pocketmt.pretrained.pieces import read_tokenizer
from pocketmt.pretrained.tensors import Tensors
from pocketmt.runtime.golden import forced_logits
from pocketmt.tokenizers.special import SPECIAL_TOKENS, STOP, UNK
from pocketmt.tokenizers.unigram import UnigramTokenizer


class Pieces:
    def __init__(self, checkpoint):
        self.rules = read_tokenizer(checkpoint, "en")
        self.tokenizer = UnigramTokenizer(self.rules)
        self._source_ids, self._target_ids = checkpoint_ids(checkpoint, self.rules)

    def encode(self, text):
        return self.tokenizer.prefix + self.tokenizer.encode([text])

    def their_ids(self, ids):
        skipped = self.tokenizer.output_size - len(SPECIAL_TOKENS)
        return [self._source_ids[x if x in (UNK, STOP) else x - skipped] for x in [*ids, STOP]]


class Whole(Pieces):
    def __init__(self, folder, max_length=64):
        super().__init__(checkpoint := Checkpoint.open(folder))
        self.model = build_network(checkpoint, Tensors(checkpoint), self.rules, max_length)

    def largest_logit_difference(self, stepper, expected):
        ours = {theirs: row for row, theirs in enumerate(self._target_ids)}
        differences = []
        for text, output, logits in zip(
            expected["texts"], expected["outputs"], expected["logits"], strict=False
        ):
            found = list(forced_logits(stepper, self.encode(text), [ours[x] for x in output[:-1]]))
            # <PAD> has no counterpart.
            differences.append(np.abs(found - np.array(logits)[:, self._target_ids])[:, 1:].max())
        return max(differences)

    def same_translations(self, stepper, expected):
        found = beam_search(
            stepper, list(map(self.encode, expected["texts"])), DecodingSettings(beam=1)
        )
        outputs = ([self._target_ids[x] for x in (*best.ids, STOP)] for [best] in found)
        return sum(a == b for a, b in zip(outputs, expected["outputs"], strict=True))
