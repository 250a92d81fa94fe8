"""An arm is trained as the release is."""

from itertools import islice
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest

from flows.steps.ablation import Experiment
from pocketmt.ablation import arm
from pocketmt.ablation.design import shared_with_release
from pocketmt.config.data import ProxySettings
from pocketmt.config.settings import Settings
from tests.ablation.helpers import PAIRS, write_rows

PROXY = ProxySettings(steps=30, batch_tokens=200, width=8)


class Reached(Exception):
    pass


def first_epoch(folder, monkeypatch, **settings):
    """The sources that `fit` is given for its first epoch, as text, and the recipe."""
    seen, tokenize = {}, arm.tokenize

    def fit(model, batches, dev, recipe):
        epoch = islice(batches.stream(1), len(batches))
        ids = (row for rows in epoch for row in batches.arrays(rows)[0].tolist())
        raise Reached([seen["ready"].contract.decode(row) for row in ids], recipe, model)

    with monkeypatch.context() as patch, pytest.raises(Reached) as reached:
        patch.setattr(arm, "tokenize", lambda *given: seen.setdefault("ready", tokenize(*given)))
        patch.setattr(arm, "fit", fit)
        rows, shared = write_rows(folder / "rows", PAIRS), shared_with_release(Settings(**settings))
        arm.train_proxy(rows, rows, [], PROXY, 1, **shared, out=folder)
    return reached.value.args


def test_an_arm_sees_the_releases_augmentation(tmp_path, monkeypatch):
    def share_in_small_letters(**augmentation):
        sources, _, _ = first_epoch(tmp_path, monkeypatch, augmentation=augmentation)
        sources = [text for text in sources if text.isprintable()]  # A name's mark has no case.
        return sum(map(str.islower, sources)) / len(sources)

    assert share_in_small_letters(enabled=False) < 0.02
    assert 0.05 < share_in_small_letters() < 0.25
    assert share_in_small_letters(phone=1) > 0.95


def test_an_arm_has_the_releases_tokenizer_and_label_smoothing(tmp_path, monkeypatch):
    settings = {"text": {"tokenizer": "char"}, "training": {"label_smoothing": 0.3}}
    _, recipe, model = first_epoch(tmp_path, monkeypatch, **settings)
    assert recipe.label_smoothing == 0.3 and model.vocabulary_size < 100


@pytest.mark.parametrize(
    ("settings", "matters"),
    [
        ({"augmentation": {"enabled": False}}, True),
        ({"augmentation": {"phone": 0.5}}, True),
        ({"text": {"tokenizer": "word"}}, True),
        ({"text": {"max_length": 32}}, True),
        ({"training": {"label_smoothing": 0}}, True),
        ({"text": {"vocabulary_size": 8000}, "training": {"steps": 5}}, False),
    ],
)
def test_findings_and_cached_arms_are_kept_only_for_the_same_training(settings, matters):
    def digest_and_arguments(settings):
        run = SimpleNamespace(settings=settings, job=lambda stage, label, **given: given)
        tables = {f"{n}.parquet": SimpleNamespace(digest=n) for n in ("train", "dev", "test")}
        splits = MagicMock(summary={"has_domain": False}, __getitem__=lambda _, name: tables[name])
        experiment = Experiment(run, splits, [])
        experiment._sample, experiment._clean = None, lambda steps, rows: tables
        return experiment.origin([])["experiment"], experiment._job((), 1)

    pairs = zip(*map(digest_and_arguments, (Settings(), Settings(**settings))), strict=True)
    assert [before != after for before, after in pairs] == [matters, matters]
