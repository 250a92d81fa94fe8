"""What a teacher's translations of film criticism give a `laptop` student on reviews.

    POCKETMT_CORPORA=... python benchmarks/teachers.py WORKSPACE [--teacher NAME=T]... [RUN FLAGS]

The student alone is trained first. Each teacher is given as to `run`, such as
`general=RELEASE` or "apertium=apertium -u spa-eng".
"""

import argparse
from pathlib import Path

from command import pocketmt, set_flags
from general_quality import test_sets
from reference_data import corpora, split_flags

from pocketmt.evaluation.metrics import chrf_difference, score_corpus
from pocketmt.release.record import Release
from pocketmt.release.translation_cache import CachedTranslator

# The same for every student, so that only the weights differ.
FIXED = {
    "ablation.enabled": False,
    "decoding.beam": 4,
    "decoding.alpha": 1,
    "export.precision": "float16",
    "evaluation.test_sets.reviews": corpora() / "reviews/test.tsv",
}


def student(workspace: Path, name: str, *flags: str) -> list[str]:
    """Train, print the scores, and return the translations of the reviews."""
    common = (f"--workspace={workspace}", f"--project={name}", "--preset=laptop", *split_flags())
    record = pocketmt("run", *common, *set_flags(FIXED), *flags, may_be_rejected=True).record
    release, reviews = Release.read(Path(record["release"]["path"]).parent), test_sets()["reviews"]
    texts = CachedTranslator.of(release).translate(reviews.source)
    found, own = score_corpus(texts, reviews.target.tolist(), "en"), record["metrics"]["test"]
    rows = {name: each["rows"] for name, each in record["quality"]["corpora"].items()}
    print(
        f"{name}: reviews {found['bleu']:.1f} / {found['chrf']:.1f}, Tatoeba {own['bleu']:.1f} / "
        f"{own['chrf']:.1f}; rows {rows}; ingest {record['stages']['ingest']['seconds']:.0f} s",
        flush=True,
    )
    return texts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("--teacher", action="append", default=[])
    options, more = parser.parse_known_args()
    alone = student(options.workspace, "alone", *more)
    text = f"--monolingual={corpora()}/reviews/muchocine.es.tsv.xz"
    for name, _, teacher in (each.partition("=") for each in options.teacher):
        taught = student(options.workspace, name, text, f"--teacher={teacher}", *more)
        gain = chrf_difference(taught, alone, test_sets()["reviews"].target.tolist())
        print(f"{name}: {gain.value:+.1f} chrF on reviews ({gain.low:+.1f} to {gain.high:+.1f})")


if __name__ == "__main__":
    main()
