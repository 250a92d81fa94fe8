"""Archive what this version stores, for every later one to open. Never remake an old archive.

    python -m tests.stored.make FOLDER NAME

FOLDER is a new one to work in. Records hold its path, so choose one such as /srv/pocketmt.
"""

import subprocess
import sys
import tarfile
from pathlib import Path

from pocketmt.storage.files import write_json
from tests.commands import TINY, pocketmt, pocketmt_json, starter_pairs, write_corpus

PROJECTS = {
    "es-en": {"ablation.enabled": True, "export.precision": "palette6"},
    "words": {
        "text.tokenizer": "word",
        "model.architecture": "attention",
        "embeddings.vectors": "svd",
        "export.precision": "int8",
        "export.word_embedding": True,
    },
}
TEXTS = ["La casa es grande.", "ME GUSTA LA PELICLA.", "Xiomara tiene 25 gatos. ¿Dónde está?"]
LEFT_OUT = {"cache", ".prefect", "quality", "ablation", "report.html"}


def flags(project):
    settings = TINY | PROJECTS[project]
    written = {name: ",".join(x) if isinstance(x, list) else x for name, x in settings.items()}
    return [f"--project={project}", *(f"--set={name}={x}" for name, x in written.items())]


def make(folder, name):
    write_corpus(folder / "data/raw/pairs.tsv", starter_pairs(1500))
    pocketmt(folder, "init", "--corpus=data/raw")
    pocketmt(folder, "run", *flags("es-en"), "--prepare=job")
    subprocess.run([sys.executable, "-m", "pocketmt.training", folder / "job"], check=True)
    pocketmt(folder, "run", *flags("es-en"), "--weights=job")
    pocketmt(folder, "run", *flags("words"))
    said = {
        project: {
            "flags": flags(project),
            "translations": {
                text: pocketmt(folder, "translate", f"--project={project}", text).stdout.strip()
                for text in TEXTS
            },
            "release": pocketmt_json(folder, "releases", "show", "1", f"--project={project}"),
        }
        for project in PROJECTS
    }
    write_json(folder / "expected.json", said)

    def kept(member):
        member.uid = member.gid = 0
        member.uname = member.gname = ""
        return None if Path(member.name).name in LEFT_OUT else member

    with tarfile.open(Path(__file__).with_name(f"{name}.tar.xz"), "x:xz") as archive:
        archive.add(folder, "workspace", filter=kept)


if __name__ == "__main__":
    make(Path(sys.argv[1]), sys.argv[2])
