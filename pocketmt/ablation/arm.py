"""The small translator that an arm trains with one seed.

It is given text that is already cleaned, so its cache key knows nothing of the cleaning steps'
code, and a new step retrains no other arm.
"""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa

from pocketmt.config.ablation import ProxySettings
from pocketmt.config.decoding import DecodingSettings
from pocketmt.config.model import ModelSettings
from pocketmt.config.text import TextSettings
from pocketmt.config.training import TrainingSettings
from pocketmt.decoding.keras_stepper import KerasStepper
from pocketmt.errors import CheckFailed
from pocketmt.evaluation.metrics import chrf_tally
from pocketmt.heap import return_freed_memory
from pocketmt.models.registry import build_model
from pocketmt.runtime.translator import Translator
from pocketmt.store import Summary, read_table, write_json, write_table
from pocketmt.text.contract import TextContract, learn_contract
from pocketmt.text.protection import Protector, standard_protection
from pocketmt.training.batches import Batcher
from pocketmt.training.devices import devices
from pocketmt.training.loop import fit
from pocketmt.training.seeding import seed_model

TRANSLATIONS = pa.schema([(name, pa.string()) for name in ("source", "target", "translation")])
_IDS = pa.schema([(side, pa.list_(pa.int32())) for side in ("source", "target")])
# More than a small vocabulary's tokens hold, so that the sample lasts for the whole training.
_CHARACTERS_A_TOKEN = 3.5
# Fixed, so that changing the release's beam cannot change the cleaning. It is not greedy, because
# noisy data hurts beam search more, and greedy search would understate that.
_DECODING = DecodingSettings(beam=4, alpha=0.7)


def train_proxy(
    train: Path,
    dev: Path,
    rewrites: Sequence[str],
    proxy: ProxySettings,
    seed: int,
    max_length: int,
    out: Path,
) -> Summary:
    """The seed draws the rows, and so the vocabulary, as well as the weights and the batches."""
    rows = _sample(read_table(train, ["source", "target"]), proxy, seed)
    hide = Protector(standard_protection()).hide_pair
    rows = pd.DataFrame(map(hide, rows.source.tolist(), rows.target.tolist()), columns=rows.columns)
    text = TextSettings(
        tokenizer="bpe", vocabulary_size=proxy.vocabulary_size, max_length=max_length
    )
    contract = learn_contract(rows.source.tolist(), rows.target.tolist(), text, rewrites)
    with devices().scope():
        model = build_model(_network(proxy), len(contract.tokens), max_length, contract.output_size)
    seed_model(model, seed)
    batches = _batches(rows, contract, proxy.batch_tokens, max_length)
    fit(model, batches, None, _recipe(proxy, seed))
    return_freed_memory()

    sentences = read_table(dev)
    results = Translator(KerasStepper(model), contract, _DECODING).translate_many(sentences.source)
    translated = sentences.assign(translation=[result.text for result in results])
    write_table(out / "dev.parquet", translated, TRANSLATIONS)
    tally = chrf_tally(translated.translation.tolist(), translated.target.tolist())
    scores = {"sentences": len(translated), "chrf": tally.score}
    write_json(out / "scores.json", scores | {"resampled": tally.resampled.tolist()})
    return scores | {"epochs": round(proxy.steps / len(batches), 2)}


def _sample(rows: pd.DataFrame, proxy: ProxySettings, seed: int) -> pd.DataFrame:
    """About as many rows as the training can see, so that a large corpus costs no more."""
    rows = rows.sample(frac=1, random_state=seed)
    characters = np.maximum(rows.source.str.len(), rows.target.str.len())
    before = characters.cumsum() - characters
    return rows[before < proxy.steps * proxy.batch_tokens * _CHARACTERS_A_TOKEN]


def _batches(rows: pd.DataFrame, contract: TextContract, tokens: int, max_length: int) -> Batcher:
    ids = pd.DataFrame(
        {
            "source": contract.encode_sources(rows.source.tolist()),
            "target": contract.encode_targets(rows.target.tolist()),
        }
    )
    # One place is kept for the stop token.
    ids = ids[(ids.source.map(len) < max_length) & (ids.target.map(len) < max_length)]
    if ids.empty:
        raise CheckFailed(
            f"Every row of an ablation arm is longer than text.max_length={max_length} tokens. "
            "Raise that setting, or give a corpus with one sentence a row."
        )
    with TemporaryDirectory() as folder:
        write_table(Path(folder, "ids.parquet"), ids, _IDS)
        return Batcher(Path(folder, "ids.parquet"), tokens)


# These two are spelt out, since the defaults in config/ are no part of the cache key.
def _network(proxy: ProxySettings) -> ModelSettings:
    return ModelSettings(
        architecture="hybrid",
        width=proxy.width,
        heads=4,
        encoder_layers=2,
        decoder_layers=1,
        feed_forward_ratio=4,
        dropout=0,
        one_hot=False,
    )


def _recipe(proxy: ProxySettings, seed: int) -> TrainingSettings:
    return TrainingSettings(
        steps=proxy.steps,
        batch_tokens=proxy.batch_tokens,
        optimizer="muon",
        muon_rate=0.02,
        adam_rate=0.015,
        weight_decay=0.01,
        warmup=0.1,
        label_smoothing=0.1,
        seed=seed,
    )
