import unicodedata

import pandas as pd
import pyarrow as pa
import pytest
import sacrebleu

from pocketmt.config.loading import load_settings
from pocketmt.errors import InputError
from pocketmt.evaluation.baselines import score_baselines, write_baselines
from pocketmt.evaluation.other_systems import OtherSystem, read_aligned_lines
from pocketmt.evaluation.training_text import TrainingText, index_training_text, pair_twins
from pocketmt.evaluation.translations import stable_sample
from pocketmt.storage.files import write_table
from pocketmt.storage.tables import TableWriter

ROWS = pd.DataFrame(
    {
        "source": [f"La habitación {n} es muy pequeña." for n in range(30)],
        "target": [f"Room number {n} is very small." for n in range(30)],
        "translation": [
            f"Room number {n} is very {'small' if n < 15 else 'few'}." for n in range(30)
        ],
    }
)


def test_a_baseline_and_the_model_are_scored_on_the_same_sentences(tmp_path):
    part = ROWS[15:].assign(other=lambda rows: rows.target.str.replace("Room", "Chamber"))
    retyped = (
        unicodedata.normalize("NFD", f" {x}  ".replace(" ", "\u00a0", 2)) for x in part.source
    )
    other = OtherSystem.of("other", zip(retyped, part.other, strict=True))
    others = [ROWS.source, other.look_up(ROWS.source), ROWS.target[:9], ROWS.target[:0]]
    write_baselines(tmp_path / "table", ROWS, others)
    source, partial, *too_few = score_baselines(tmp_path / "table", "en")["baselines"]

    assert (source["sentences"], partial["sentences"], too_few) == (30, 15, [None, None])
    for prefix, texts in (("", part.other), ("model_", part.translation)):
        for name, metric in (("bleu", sacrebleu.corpus_bleu), ("chrf", sacrebleu.corpus_chrf)):
            assert partial[prefix + name] == round(metric([*texts], [[*part.target]]).score, 2)
    assert partial["gain"] == pytest.approx(partial["model_chrf"] - partial["chrf"], abs=0.02)
    assert partial["model_chrf"] < source["model_chrf"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_aligned_lines_keep_their_places_however_they_were_saved(tmp_path, encoding):
    (path := tmp_path / "out.txt").write_bytes("Café\r\n\r\na\u2028b\r\n\r\n".encode(encoding))
    assert read_aligned_lines(path, 3)[0] == ["Café", "", "a\u2028b"]
    for count in (2, 5):
        with pytest.raises(InputError, match=f"lines, and the set has {count} pairs"):
            read_aligned_lines(path, count)
    with pytest.raises(InputError, match=r"missing\.txt"):
        read_aligned_lines(tmp_path / "missing.txt", 3)


def test_baselines_can_be_nested_in_a_config_or_a_flow_parameter(tmp_path):
    (config := tmp_path / "c.yaml").write_text("evaluation: {baselines: {a: {test: a.txt}}}")
    given = {"corpus.paths": ["x"], "evaluation.baselines": {"b": {"news": "b"}, "v1.2": "c"}}
    config.write_text("corpus: {paths: x}\n" + config.read_text())
    assert load_settings(config, given, tmp_path).evaluation.baselines == {
        "a.test": str(tmp_path / "a.txt"),
        "b.news": str(tmp_path / "b"),
        "v1.2": str(tmp_path / "c"),
    }


def test_a_sample_survives_reordering_and_growth():
    sample = stable_sample(ROWS[:28], 10)
    assert len(sample) == 10 and sample.index.is_monotonic_increasing
    assert len(set(sample.source) & set(stable_sample(ROWS[::-1], 10).source)) >= 8


def test_the_index_of_several_tables_covers_every_row_group(tmp_path):
    schema = pa.schema([("source", pa.string()), ("target", pa.string())])
    domain = pd.DataFrame({"source": ["¡Qué PELÍCULA-bodrio!"], "target": ["What a dud!"]})
    for name, rows in (("general", ROWS), ("domain", domain)):
        (tmp_path / name).mkdir()
        with TableWriter(tmp_path / "rows", schema, group_rows=7) as writer:
            writer.add(rows)
        write_table(tmp_path / "parts", rows[:0], schema)
        index_training_text(tmp_path / "rows", tmp_path / "parts", tmp_path / name)
    text, both = (
        TrainingText([tmp_path / "general", tmp_path / "domain"]),
        pd.concat([ROWS, domain]),
    )
    assert set(text.twins()) == set(pair_twins(both).ravel())
    assert text.words() == {"la", "habitación", "es", "muy", "pequeña", "qué", "película", "bodrio"}
    assert text.targets() == both.target.tolist()
