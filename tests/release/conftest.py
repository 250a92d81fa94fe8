import itertools

import pytest

from pocketmt.config.release import ReleaseSettings
from pocketmt.config.settings import Settings
from pocketmt.evaluation.metrics import score_corpus
from pocketmt.evaluation.translations import TRANSLATIONS
from pocketmt.project.workspace import Workspace
from pocketmt.release.gate import Candidate
from pocketmt.release.record import Facts, Lineage
from pocketmt.release.registry import Registry
from pocketmt.release.stage import release
from pocketmt.reports.model_card.card import model_card
from pocketmt.runtime.bundle import Bundle
from pocketmt.storage.files import read_table, write_table


@pytest.fixture
def registry(tmp_path):
    return Registry(Workspace(tmp_path).project("es-en"))


@pytest.fixture
def offer(registry, tiny_model, tiny_bundle, tmp_path):
    """Put a real bundle to the gate, with dev translations of which `wrong` are spoiled."""
    numbers = itertools.count()

    (memory := tmp_path / "memory").mkdir()

    def offer(
        wrong=0, *, name=None, bundle=tiny_bundle, dev=None, must_keep=None, texts=None,
        new_subject=False, to=registry, **settings,
    ):  # fmt: skip
        dev = read_table(tiny_model.dev) if dev is None else dev
        if to is not registry:
            settings["data_credit"] = "Other data, so that the bundle differs."
        texts = texts or [f"Zzz{at}" if at < wrong else text for at, text in enumerate(dev.target)]
        table = tmp_path / f"dev{(number := next(numbers))}.parquet"
        write_table(table, dev.assign(translation=texts, score=0.0), TRANSLATIONS)
        scores = score_corpus(texts, dev.target.tolist(), "en")
        scores |= {"split": 0, "truncated": 0, "several_references": None}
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
            rows={"read": 8000, "train": 7940},
            cleaning=[],
            training={"parameters": 1, "steps": 1, "epochs": 1},
            export=export,
            metrics={"dev": scores, "test": scores},
            lineage=lineage,
        )
        files = (bundle, tiny_model.model_folder, tiny_model.train, table, memory)
        candidate = Candidate(facts, *files, None, new_subject)
        return release(to, candidate, ReleaseSettings(**settings), must_keep or {}, model_card)

    return offer
