"""A small made-up corpus, and the stage run on real files."""

import itertools
import random
from dataclasses import dataclass
from pathlib import Path

import pyarrow.parquet as pq

from pocketmt.config.data import CorpusSettings, ValidationSettings
from pocketmt.corpus.ingest import ingest
from pocketmt.quality.batches import Part, list_shards, plan_batches
from pocketmt.quality.row_checks import check_batch
from pocketmt.quality.stage import validate


def _pairs(text):
    return [tuple(entry.split("=")) for entry in text.split(", ")]


WHO = _pairs(
    "Mi hermana=My sister, El médico=The doctor, Tu abuelo=Your grandfather, La niña=The girl, "
    "Nuestro vecino=Our neighbour, El cocinero=The cook, Su hijo=Her son, La maestra=The teacher, "
    "El pescador=The fisherman, La abogada=The lawyer"
)
DOES = _pairs(
    "compra=buys, vende=sells, busca=looks for, esconde=hides, limpia=cleans, necesita=needs, "
    "dibuja=draws, pierde=loses"
)
WHAT = _pairs(
    "una silla=a chair, el reloj=the watch, los zapatos=the shoes, un cuchillo=a knife, "
    "las llaves=the keys, una bicicleta=a bicycle, el paraguas=the umbrella, un espejo=a mirror"
)
WHEN = _pairs(
    "hoy=today, cada mañana=every morning, por la noche=at night, los jueves=on Thursdays, "
    "en verano=in summer, después del almuerzo=after lunch"
)


def sentences(count, seed=0):
    """Different correct pairs. A longer list begins with the shorter one."""
    parts = list(itertools.product(WHO, DOES, WHAT, WHEN))
    random.Random(seed).shuffle(parts)
    return [
        tuple(" ".join(side) + "." for side in zip(*words, strict=True)) for words in parts[:count]
    ]


def write_tsv(path, pairs):
    path.write_text("es\ten\n" + "".join(f"{a}\t{b}\n" for a, b in pairs), "utf-8")
    return str(path)


@dataclass
class Checked:
    folder: Path
    summary: dict
    ingest_summary: dict

    @property
    def memory(self):
        return self.folder / "memory"

    def rows(self, table):
        return pq.read_table(self.folder / f"{table}.parquet").to_pylist()

    def pairs(self, table):
        return {(row["source"], row["target"]) for row in self.rows(table)}


def check(folder, pairs, memory=None, accept=False, dev=None, test=None, **settings):
    folder.mkdir(exist_ok=True)
    corpus = CorpusSettings(
        paths=(write_tsv(folder / "corpus.tsv", pairs),),
        dev=dev and write_tsv(folder / "dev.tsv", dev),
        test=test and write_tsv(folder / "test.tsv", test),
    )
    return check_files(folder, corpus, memory, accept, **settings)


def check_corpora(folder, general, domain=None, memory=None, accept=False, **sets):
    """`general` and `domain` are pairs by name. `sets` are dev and test sets, by setting."""
    folder.mkdir(exist_ok=True)

    def named(corpora):
        return [f"{name}={write_tsv(folder / f'{name}.tsv', x)}" for name, x in corpora.items()]

    given = {name: write_tsv(folder / f"{name}.tsv", pairs) for name, pairs in sets.items()}
    corpus = CorpusSettings(paths=named(general), domain=named(domain or {}), **given)
    return check_files(folder, corpus, memory, accept)


def check_files(folder, corpus, memory=None, accept=False, **settings):
    found, read = ingest(corpus, folder, folder / "ingested")
    parts = [Part(part.corpus, part.role, place) for part, place in found]
    return check_parts(folder, parts, read, memory, accept, **settings)


def check_parts(folder, parts, read, memory=None, accept=False, **settings):
    """What the validate step does, without Prefect."""
    settings, shards, findings = ValidationSettings(**settings), list_shards(parts), {}
    for number, batch in enumerate(plan_batches(shards)):
        (out := folder / f"checked-{number}").mkdir()
        paths = ([shards[at].path for at in each] for each in (batch.shards, batch.context))
        check_batch(*paths, settings, "es", "en", out)
        findings |= {at: out / str(index) for index, at in enumerate(batch.shards)}
    (out := folder / "validated").mkdir()
    ordered = [findings[at] for at in sorted(findings)]
    summary = validate(parts, read, ordered, memory, settings, "es", "en", accept, out)
    return Checked(out, summary, read)
