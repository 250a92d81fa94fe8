import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pocketmt.config.model import AdaptationSettings, TrainingSettings
from pocketmt.models.storage import load_model, save_model
from pocketmt.training.adaptation import adapt, choose_steps
from pocketmt.training.batches import Batcher
from pocketmt.training.learner import Learner
from pocketmt.training.loop import fit
from pocketmt.training.token_store import IdTables
from tests.training.test_training import small_model


def table(path, sources, target):
    rows = {"id": range(len(sources)), "source": sources, "target": [target] * len(sources)}
    pq.write_table(pa.table(rows | {"corpus": [path.name] * len(sources)}), path)
    return path


def test_adapting_learns_the_domain_and_keeps_general_text(tmp_path):
    general = table(tmp_path / "general", [[4, 5]] * 200, [6, 7])
    # Longer than the general model's length, too.
    domain = table(tmp_path / "domain", [[8] * 12] * 20, [9, 10])
    model, training = small_model(), TrainingSettings(steps=30, batch_tokens=100)
    fit(model, Batcher.read(general, 100), None, training)
    save_model(model, tmp_path / "model")

    settings = AdaptationSettings(steps=60, batch_tokens=100, rate=1)
    tables = IdTables(general), IdTables(domain)
    (out := tmp_path / "out").mkdir()
    result = adapt(tmp_path / "model", *tables, domain, 16, {}, training, settings, out)

    kept = 1 - settings.general_share
    assert result["mix"][0]["shares"] == pytest.approx({"domain": kept, "general": 1 - kept})
    assert result["epochs"] == pytest.approx(60 * 100 * kept / (20 * 13), abs=0.01)
    assert result["history"][-1]["epoch"] == pytest.approx(result["epochs"], abs=0.01)
    assert result["dev_loss"] < 0.5
    adapted = load_model(out / "model")
    assert adapted.max_length == 16
    assert Learner(adapted, training).dev_loss(Batcher.read(general, 100)) < 0.5


def test_frozen_vectors_stay_frozen_while_adapting(tmp_path):
    general, domain = (table(tmp_path / name, [[4, 5]] * 20, [6, 7]) for name in ("all", "app"))
    model, held = small_model("bigru"), np.arange(16) % 2 == 0
    save_model(model, tmp_path / "model")
    pq.write_table(pa.table({"pretrained": held}), matrix := tmp_path / "matrix")

    tables, settings = (IdTables(general), IdTables(domain)), AdaptationSettings(steps=2)
    (out := tmp_path / "out").mkdir()
    training = TrainingSettings(optimizer="adam")
    adapt(
        tmp_path / "model", *tables, domain, 16, {}, training, settings, out, frozen_matrix=matrix
    )

    before, after = (each.embedding.table.numpy() for each in (model, load_model(out / "model")))
    assert (before != after).any(axis=1).tolist() == (~held).tolist()


def test_steps_grow_with_the_domain_up_to_a_budget_and_cover_it_once():
    few, some, many, huge = (choose_steps(size, 2000) for size in (1, 20, 1000, 50_000))
    assert 20 <= few < some < many < 2000
    assert huge == 50_000
