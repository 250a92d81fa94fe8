import pytest

from pocketmt.config.fine_tuning import for_base, with_fine_tuning_steps, with_size_budget
from pocketmt.config.loading import load_settings
from pocketmt.errors import InputError

SHAPE = {"model.architecture": "marian", "model.width": 512, "model.heads": 8}


def settings(folder, **values):
    given = {name.replace("__", "."): value for name, value in values.items()}
    return for_base(load_settings(None, {"base.model": "team/opus"} | given, folder), SHAPE, "it")


def test_with_no_pairs_the_base_is_shipped_as_it_is(tmp_path):
    found = with_fine_tuning_steps(settings(tmp_path), 10**6)
    assert (found.training.steps, found.preset, found.model.width) == (0, None, 512)
    with pytest.raises(InputError, match="needs some pairs"):
        settings(tmp_path, corpus__source="fr")


def test_a_domain_needs_no_corpus_and_gets_the_steps(tmp_path):
    found = settings(tmp_path, corpus__domain=["a.tsv"], training__steps=50, preset="laptop")
    assert (found.project_name, found.training.steps, found.adaptation.steps) == ("es-en", 0, 50)
    assert found.adaptation.general_share == 0
    french = settings(tmp_path, corpus__domain=["a.tsv"], corpus__source="fr").corpus
    assert (french.paths, french.domain) == ((str(tmp_path / "a.tsv"),), ())


def test_the_shape_and_the_rates_come_from_the_base_and_not_from_a_preset(tmp_path):
    found = settings(tmp_path, corpus__paths=["a.tsv"], preset="laptop")
    assert (found.model.width, found.training.adam_rate, found.training.steps) == (512, 1e-4, 1800)
    with pytest.raises(InputError, match="it is 512, not 128"):
        settings(tmp_path, model__width=128)


def test_a_trial_on_the_starter_corpus_leaves_the_real_project_alone(tmp_path):
    config = tmp_path / "pocketmt.yaml"
    config.write_text("{project: app, base: {model: a/b}, corpus: {paths: a, domain: b}}")
    assert load_settings(config, {"corpus.paths": ["starter"]}, tmp_path).project_name == "starter"


def test_a_teachers_pairs_are_trained_on_and_need_real_ones_beside_them(tmp_path):
    with pytest.raises(InputError, match="real pairs are needed"):
        settings(tmp_path, corpus__monolingual=["a.txt"])
    assert settings(
        tmp_path, corpus__monolingual=["a.txt"], corpus__paths=["starter"]
    ).training.steps


def test_the_size_budget_follows_the_base_unless_it_is_set(tmp_path):
    assert with_size_budget(settings(tmp_path), 77e6).release.max_megabytes == 169
    own = settings(tmp_path, release__max_megabytes=40)
    assert with_size_budget(own, 77e6).release.max_megabytes == 40


@pytest.mark.parametrize(
    ("given", "resolved"),
    [
        ("team/opus", "team/opus"),
        ("models/typo", "{}/models/typo"),
        ("./typo", "{}/typo"),
        ("1", "1"),
        ("es-en:3", "es-en:3"),
        ("apertium -u spa-eng", "command:apertium -u spa-eng"),
        ("en=python teach.py 'a b'", "en=command:python {}/teach.py 'a b'"),
        ("teach.py", "command:{}/teach.py"),
    ],
)
def test_what_a_teacher_names(tmp_path, given, resolved):
    (tmp_path / "models").mkdir()
    (tmp_path / "teach.py").touch()
    for _ in range(2):  # The command resolves it, and then the flow does.
        [given] = load_settings(None, {"corpus.teachers": [given]}, tmp_path).corpus.teachers
        assert given == resolved.format(tmp_path)
