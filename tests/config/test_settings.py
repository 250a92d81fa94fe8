import re

import pytest

from flows.settings import load_checked_settings
from pocketmt.config.loading import load_settings, parse_assignments
from pocketmt.config.settings import Settings
from pocketmt.config.template import config_template
from pocketmt.errors import InputError
from pocketmt.project.workspace import Workspace
from pocketmt.system.redaction import redact


@pytest.fixture
def load(tmp_path):
    def load(*assignments, config=None):
        if config is not None:
            (tmp_path / "pocketmt.yaml").write_text(config, "utf-8")
        return load_checked_settings(Workspace(tmp_path), None, parse_assignments(assignments))

    return load


def test_the_corpus_chooses_the_preset_and_the_project(load):
    starter, real = load(), load("corpus.paths=x.tsv")
    assert (starter.preset, starter.project_name, starter.model.width) == ("smoke", "starter", 96)
    assert (real.preset, real.project_name, real.model.width) == (None, "es-en", 128)
    assert (real.model, real.training) == (Settings().model, Settings().training)


def test_overrides_beat_the_file_which_beats_the_preset(load):
    config = "preset: full\nmodel: {width: 64, heads: 2}\ntraining: {epochs: 3}"
    settings = load("model.width=32", "training.steps=7", config=config)
    assert (settings.model.width, settings.model.heads, settings.model.dropout) == (32, 2, 0.2)
    assert (settings.training.steps, settings.training.epochs) == (7, None)


def test_a_presets_text_sizes_are_for_subwords_only(load):
    assert load().text.max_length == 40
    assert load("text.tokenizer=char").text.max_length == 160
    assert load("text.tokenizer=word").text.vocabulary_size == 16000


@pytest.mark.parametrize(
    ("assignments", "message"),
    [
        ("embeddings.frozen=1", "no vectors to freeze"),
        ("embeddings.unknown=mean", "no vectors to average"),
        ("embeddings.extra_words=5 embeddings.vectors=svd", "needs text.tokenizer=word"),
        ("embeddings.vectors=svd text.tokenizer=byte", "Bytes are not words"),
        ("embeddings.vectors=svd model.one_hot=true model.architecture=lstm", "leaves no table"),
        ("embeddings.target_vectors=missing.vec", "not a file"),
        ("text.tagger=a.conllu", "used only with text.tokenizer=word"),
        ("text.tagger=a.conllu text.tokenizer=word", "not a file"),
    ],
)
def test_settings_that_would_do_nothing_are_refused(load, assignments, message):
    with pytest.raises(InputError, match=message):
        load(*assignments.split())


def test_named_test_sets_are_paths(load, tmp_path):
    settings = load("evaluation.test_sets.v1.2=b.tsv", config="evaluation: {test_sets: {a: a.tsv}}")
    expected = {"a": str(tmp_path / "a.tsv"), "v1.2": str(tmp_path / "b.tsv")}
    assert settings.evaluation.test_sets == expected


def test_text_is_not_mistaken_for_numbers_or_booleans(load):
    settings = load("project=007", "training.adam_rate=1e-3", config="corpus: {source: no}")
    assert (settings.project, settings.corpus.source) == ("007", "no")
    assert settings.training.adam_rate == 0.001


def test_paths_in_a_file_start_from_its_folder(tmp_path):
    (config := tmp_path / "conf/a.yaml").parent.mkdir()
    config.write_text("corpus: {paths: [../x.tsv, tatoeba, 'https://h/x'], dev: d.tsv}")
    corpus = load_settings(config, {"corpus.test": "t.tsv"}, tmp_path / "here").corpus
    assert corpus.paths == (str(tmp_path / "x.tsv"), "tatoeba", "https://h/x")
    assert (corpus.dev, corpus.test) == (f"{tmp_path}/conf/d.tsv", f"{tmp_path}/here/t.tsv")


def test_trying_the_starter_leaves_a_configured_project_alone(load):
    config = "project: shop\ncorpus: {paths: x, dev: d}\nrelease: {publish: s3://bucket/x}"
    settings = load("corpus.paths=starter", config=config)
    assert (settings.project_name, settings.corpus.dev) == ("starter", None)
    assert settings.release.publish is None


def test_the_starter_never_reaches_a_real_destination_by_default(load):
    config = "release: {publish: s3://bucket/x}"
    with pytest.raises(InputError, match="names no corpus"):
        load(config=config)
    assert load("corpus.paths=x.tsv", config=config).release.publish == "s3://bucket/x"


def test_a_link_keeps_its_name(load, tmp_path):
    (tmp_path / "train.es").symlink_to("blob")
    assert load("corpus.paths=train.es").corpus.paths == (str(tmp_path / "train.es"),)


@pytest.mark.parametrize("ending", ["gz", "xz", "zip", "bz2"])
def test_a_damaged_vector_file_is_refused_before_any_work(load, tmp_path, ending):
    (tmp_path / f"v.{ending}").write_bytes(b"\x1f\x8b\x08\x00 cut short and garbled")
    with pytest.raises(InputError, match="cannot be read"):
        load(f"embeddings.vectors=v.{ending}")


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("trainig.epochs=3", "Did you mean training.epochs?"),
        ("epochs=3", "Did you mean training.epochs?"),
        ("decoding.beem=3", "Did you mean decoding.beam?"),
        ("decoding.beam=0", "decoding.beam cannot be 0: it should be greater than or equal to 1"),
        ("training.epochs=nan", "training.epochs cannot be nan"),
        ("export.precision=flaot16", "Did you mean float16?"),
        ("preset=lapto", "Did you mean laptop?"),
        ("corpus.format=jsnl", "corpus.format cannot be jsnl. Did you mean jsonl?"),
        ("model.architecture=transfomer", "Did you mean transformer?"),
        ("model.width=100", "must be a multiple"),
        ("ablation.steps=lowercase,drop_flaged", "Did you mean drop_flagged?"),
        ("ablation.force=stem", "the phone could not apply it"),
        ("project=../x", "project cannot be ../x"),
        ("embeddings.vectors=nowhere.vec", "nowhere.vec, which is not a file"),
        ("release.git=https://me:hunter2@host/x", "https://***@host/x: this address is stored"),
        ("training.epochs", "name=value"),
    ],
)
def test_a_mistake_is_refused_with_the_nearest_meaning(load, assignment, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(assignment)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("model: [", "not valid YAML"),
        ("- a", "must hold"),
        ("modle:\n  width: 8", "Did you mean model.width"),
        ("format_version: 99\nnew_thing: 1", "Upgrade pocketmt"),
    ],
)
def test_a_bad_file_is_explained(load, config, message):
    with pytest.raises(InputError, match=message):
        load(config=config)


def test_the_template_loads_as_written_and_with_every_line_switched_on(load, tmp_path):
    settings = load("corpus.paths=data/raw")
    text = config_template(settings, ["corpus.paths"], tmp_path)
    assert 'paths: ["data/raw"]' in text
    assert load(config=text) == settings
    assert load(config=re.sub(r"(?m)^( *)# (\w+: )", r"\1\2", text)) == settings


def test_secrets_in_addresses_are_hidden():
    value = {"paths": ("see https://me:p@s/s@host/a.tsv?token=1 now", "a@b.c?")}
    assert redact(value) == {"paths": ["see https://***@host/a.tsv?*** now", "a@b.c?"]}
