"""Training the proxy: the small model that scores one arm with one seed.

Its text is already cleaned, so its cache key does not cover the cleaning steps' code, and adding a
step retrains no other arm.
"""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa

from pocketmt.ablation.results import ProxyResult
from pocketmt.ablation.sample import characters_seen
from pocketmt.config.data import ProxySettings
from pocketmt.config.model import (
    AugmentationSettings,
    ModelSettings,
    TextSettings,
    TrainingSettings,
)
from pocketmt.config.release import DecodingSettings
from pocketmt.decoding.keras_stepper import KerasStepper
from pocketmt.evaluation.metrics import chrf_stats
from pocketmt.models.registry import build_model
from pocketmt.runtime.translator import Translator
from pocketmt.storage.files import read_table, write_json, write_table
from pocketmt.system.process import return_freed_memory
from pocketmt.tokenizers.word.learning import WordResources
from pocketmt.training.batches import Batcher
from pocketmt.training.devices import devices
from pocketmt.training.loop import fit
from pocketmt.training.seeding import seed_model
from pocketmt.vocabulary.stage import TrainingText, tokenize
from pocketmt.vocabulary.tables import TOKEN_IDS, VARIANTS

TRANSLATIONS = pa.schema([(name, pa.string()) for name in ("source", "target", "translation")])
# Fixed, so that changing the release's beam cannot change the cleaning. It is not greedy, because
# noisy data hurts beam search more, and greedy search would understate that.
_DECODING = DecodingSettings(beam=4, alpha=0.7)


def train_proxy(
    train: Path,
    dev: Path,
    rewrites: Sequence[str],
    proxy: ProxySettings,
    seed: int,
    text: TextSettings,
    augmentation: AugmentationSettings,
    label_smoothing: float,
    language: str,
    out: Path,
) -> ProxyResult:
    """Train a proxy model and score it on dev. Write dev.parquet and scores.json.

    Text is augmented and tokenized as for a release. The seed sets the sample of rows (and so the
    vocabulary), the augmentation, the initial weights and the batch order.
    """
    rows = _sample(read_table(train, ["id", "source", "target"]), proxy, seed)
    reseeded = augmentation.model_copy(update={"seed": augmentation.seed + seed})
    # How numbers are written cannot favour an arm, so they keep the source's form.
    languages = (language, language)
    ready = tokenize(rows, rewrites, text, reseeded, WordResources(language), [dev], languages)
    contract = ready.contract
    sizes = len(contract.tokens), text.max_length, contract.output_size
    with devices().scope():
        model = build_model(_model_settings(proxy), *sizes)
    seed_model(model, seed)
    batches = _batches(ready, proxy.batch_tokens)
    fit(model, batches, None, _training_settings(proxy, label_smoothing, seed))
    return_freed_memory()

    sentences = read_table(dev)
    results = Translator(KerasStepper(model), contract, _DECODING).translate_many(sentences.source)
    translated = sentences.assign(translation=[result.text for result in results])
    write_table(out / "dev.parquet", translated, TRANSLATIONS)
    tally = chrf_stats(translated.translation.tolist(), translated.target.tolist())
    scores = {"sentences": len(translated), "chrf": tally.score}
    write_json(out / "scores.json", scores | {"resampled": tally.resampled.tolist()})
    epochs = round(proxy.steps / len(batches), 2)
    return {"sentences": len(translated), "chrf": tally.score, "epochs": epochs}


def _sample(rows: pd.DataFrame, proxy: ProxySettings, seed: int) -> pd.DataFrame:
    """Sample about as many rows as training can see, so that a large corpus costs no more."""
    rows = rows.sample(frac=1, random_state=seed)
    characters = np.maximum(rows.source.str.len(), rows.target.str.len())
    before = characters.cumsum() - characters
    return rows[before < characters_seen(proxy)]


def _batches(ready: TrainingText, tokens: int) -> Batcher:
    with TemporaryDirectory() as folder:
        ids, variants = Path(folder, "ids.parquet"), Path(folder, "variants.parquet")
        write_table(ids, ready.ids, TOKEN_IDS)
        write_table(variants, ready.variants, VARIANTS)
        return Batcher.read(ids, tokens, variants)


# These two list every value, because the defaults in config/ are not in the cache key.
def _model_settings(proxy: ProxySettings) -> ModelSettings:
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


def _training_settings(proxy: ProxySettings, label_smoothing: float, seed: int) -> TrainingSettings:
    return TrainingSettings(
        steps=proxy.steps,
        batch_tokens=proxy.batch_tokens,
        optimizer="muon",
        muon_rate=0.02,
        adam_rate=0.015,
        weight_decay=0.01,
        warmup=0.1,
        label_smoothing=label_smoothing,
        seed=seed,
    )
