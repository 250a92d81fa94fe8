import itertools

import fsspec
import pytest

from pocketmt.config.release import ReleaseSettings
from pocketmt.config.settings import Settings
from pocketmt.evaluation.metrics import score_corpus
from pocketmt.evaluation.translations import TRANSLATIONS
from pocketmt.project.workspace import Workspace
from pocketmt.release.comparison import System
from pocketmt.release.gate import Adaptation, Candidate
from pocketmt.release.record import Facts, Lineage
from pocketmt.release.registry import Registry
from pocketmt.release.stage import release
from pocketmt.release.translation_cache import CachedTranslator
from pocketmt.reports.model_card.card import model_card
from pocketmt.runtime.bundle import Bundle
from pocketmt.storage.files import read_table, write_table


@pytest.fixture
def registry(tmp_path):
    return Registry(Workspace(tmp_path).project("es-en"))


@pytest.fixture
def bucket(monkeypatch, request):
    from moto.server import ThreadedMotoServer

    (server := ThreadedMotoServer("127.0.0.1", 0, verbose=False)).start()
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.get_host_and_port()[1]}")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "test")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "test")
    fsspec.filesystem("s3", skip_instance_cache=True).makedirs("models", exist_ok=True)
    yield f"s3://models/{request.node.name.replace('[', '-').strip(']')}"
    server.stop()


@pytest.fixture
def folder(tmp_path):
    return str(tmp_path / "drop")


@pytest.fixture
def offer(registry, tiny_model, tiny_bundle, tmp_path):
    """Put a real bundle to the gate, with dev translations of which `wrong` are spoiled.

    `forgot` makes it an adapted model, which spoils that many of the general dev set's. The model
    before adapting spoils `before` of dev's, and none of those.
    """
    numbers = itertools.count()

    (memory := tmp_path / "memory").mkdir()

    def translated(pairs, wrong, texts=None):
        spoiled = [f"Zzz{at}" if at < wrong else text for at, text in enumerate(pairs.target)]
        return pairs.assign(translation=texts or spoiled, score=0.0)

    def saved(rows):
        write_table(table := tmp_path / f"dev{next(numbers)}.parquet", rows, TRANSLATIONS)
        scores = score_corpus(rows.translation.tolist(), rows.target.tolist(), "en")
        return table, scores | {"split": 0, "truncated": 0, "several_references": None}

    def system(bundle, *tables):
        known = {row.source: row.translation for rows in tables for row in rows.itertuples()}
        return System(CachedTranslator(bundle, None, known).translate, tiny_model.trained.twins())

    def offer(
        wrong=0, *, name=None, bundle=tiny_bundle, dev=None, must_keep=None, texts=None,
        new_subject=False, to=registry, forgot=None, before=30, names_kept=60, **settings,
    ):  # fmt: skip
        general = read_table(tiny_model.dev)
        dev = general if dev is None else dev
        if to is not registry:
            settings["data_credit"] = "Other data, so that the bundle differs."
        tables, number = [translated(dev, wrong, texts)], next(numbers)
        table, scores = saved(tables[0])
        metrics, adaptation, general_model = {"dev": scores, "test": scores}, None, None
        if forgot is not None:
            tables.append(translated(general, forgot))
            general_dev, metrics["general_dev"] = saved(tables[1])
            unadapted = system(bundle, translated(dev, before), translated(general, 0))
            adaptation = Adaptation(unadapted, general_dev)
            general_model = {"model_digest": "", "precision": "", "package_bytes": 1}
            general_model |= {"steps": 1, "epochs": 1.0}
        lineage = Lineage(
            data={"/private/corpus.tsv": "0"},
            settings=Settings(release=settings).model_dump(mode="json"),
            pocketmt="0",
            code="0",
            libraries={},
            recipe=name or str(number),
            warm_start=to.pointers().current,
        )
        export = {
            "precision": "float16",
            "package_bytes": Bundle.open(tiny_bundle).package_bytes,
            "precisions": [],
            "verification": {"description": "Checked.", "sentences": 1, "identical_translations": 1}
            | {"largest_logit_difference": 0, "typical_logit_error": 0},
        }
        facts = Facts(
            identity=name or str(number),
            model_digest=(name or str(number)).partition(",")[0],
            source="es",
            target="en",
            credit=settings.get("data_credit"),
            rows={"read": 8000, "train": 7940, "domain": 9},
            cleaning=[],
            training={"parameters": 1, "steps": 1, "epochs": 1},
            export=export,
            metrics=metrics,
            behaviour={"names": {"cases": 60, "passed": names_kept}},
            general_model=general_model,
            lineage=lineage,
        )
        parts = (bundle, tiny_model.model_folder, system(bundle, *tables), table, memory)
        candidate = Candidate(facts, *parts, adaptation, new_subject)
        return release(to, candidate, ReleaseSettings(**settings), must_keep or {}, model_card)

    return offer
