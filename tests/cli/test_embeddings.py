import json
from types import SimpleNamespace

import numpy as np
import pytest
from typer.testing import CliRunner

from pocketmt.errors import InputError
from pocketmt.runtime.manifest import MODEL_FOLDER, TEXT_FILE
from pocketmt_cli.app import app


@pytest.fixture
def ask(tmp_path):
    path = tmp_path / "v.vec"
    path.write_text("sí 0 1\nnear 1 1\n$\\x$ 1 -1\n[red]<b 0 -1\n", "utf-8")

    def ask(*arguments, source=("--vectors", path)):
        command = ["embeddings", *map(str, (*arguments, *source))]
        printed = CliRunner().invoke(app, command, catch_exceptions=False).stdout
        return json.loads(printed) if "--json" in arguments else printed

    return ask


def test_questions_of_a_file(ask):
    assert ask("similarity", "Sí", "near", "--json") == {"cosine": 0.7071, "distance": 0.2929}
    nearest = ask("neighbours", "sí", "--limit", 1, "--json")
    assert nearest == {"matches": [{"word": "near", "cosine": 0.7071}]}
    assert "[red]<b" in ask("neighbours", "sí")
    assert "[red]<b" not in ask("neighbours", "sí", "--first", 3)
    assert ask("analogy", "sí", "near", "[red]<b", "--json")["matches"][0]["word"] == "$\\x$"


def test_a_plot_keeps_words_as_text(ask, tmp_path):
    drawn = ask(
        "plot", "sí", "near", "$\\x$", "[red]<b", "--output", tmp_path / "plot.svg", "--json"
    )
    points = np.array([(point["x"], point["y"]) for point in drawn["points"]])
    assert np.linalg.norm(points[0] - points[3]) == pytest.approx(2, abs=1e-3)
    picture = (tmp_path / "plot.svg").read_text("utf-8")
    assert "$\\x$" in picture and "[red]&lt;b" in picture


def test_a_word_list_of_ones_own(ask, tmp_path):
    (tmp_path / "list.yaml").write_text(
        f"pairs: [{'[sí, near], ' * 3}]\ncontrols: [{'near, ' * 8}]\noccupations: [[sí], [no]]",
        "utf-8",
    )
    result = ask("gender", "--list", tmp_path / "list.yaml", "--json")
    assert result["occupations"] == [{"word": "sí", "lean": 0.7654, "notable": True}]
    assert "Without a vector: no." in ask("gender", "--list", tmp_path / "list.yaml")


def test_mistakes_are_explained(ask, tmp_path):
    for arguments, message in [
        (("neighbours", "absent"), "no vector for “absent”"),
        (("neighbours", "sí", "--release", 1), "either --vectors or a release"),
        (("plot", "sí", "near", "--output", tmp_path / "a.png"), "three words"),
        (("plot", "sí", "--output", tmp_path / "v.vec"), "unsupported extension"),
        (("gender", "--list", "fr"), "Give en or es"),
        (("gender", "--list", tmp_path / "v.vec"), "not a word list"),
    ]:
        with pytest.raises(InputError, match=message):
            ask(*arguments)
    with pytest.raises(InputError, match="pocketmt run"):
        ask("neighbours", "sí", source=("--workspace", tmp_path))


@pytest.mark.parametrize("one_hot", [False, True])
def test_a_release_gives_the_rows_that_keras_holds(tmp_path, one_hot):
    from pocketmt.config.model import ModelSettings, TextSettings
    from pocketmt.models.registry import build_model
    from pocketmt.models.storage import save_model
    from pocketmt.release.vectors import release_vectors
    from pocketmt.vocabulary.learning import learn_contract

    contract = learn_contract(
        ["la casa casas"] * 9, ["the house"] * 9, TextSettings(), min_sentences=1
    )
    contract.save(tmp_path / MODEL_FOLDER / TEXT_FILE)
    settings = ModelSettings(architecture="lstm", width=8, one_hot=one_hot)
    model = build_model(settings, len(contract.tokens), 8)
    save_model(model, tmp_path)
    release = SimpleNamespace(model=tmp_path, bundle=tmp_path, version=3)
    if one_hot:
        with pytest.raises(InputError, match="Release 3 has no word vectors"):
            release_vectors(release)
        return
    vectors = release_vectors(release)
    [[casa]], [[house]] = contract.encode_sources(["casa"]), contract.encode_targets(["house"])
    expected = np.asarray(model.embedding.table)[[casa, house]]
    np.testing.assert_array_equal(vectors.select(["casa", "house"]).matrix, expected)
    assert "s" not in vectors
