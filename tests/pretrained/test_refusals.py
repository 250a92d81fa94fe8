import pickle
import shlex
import shutil
from random import Random

import h5py
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from pocketmt.errors import InputError
from pocketmt.pretrained.checkpoint import Checkpoint
from tests.pretrained.checkpoints import edit_json
from tests.pretrained.parity import Whole

FILES = ["config.json", "vocab.json", "source.spm", "target.spm", "model.safetensors"]


def refusal(folder):
    with pytest.raises(InputError) as caught:
        Whole(folder)
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize("name", [*FILES, "tf_model.h5"])
def test_a_missing_cut_or_foreign_file_is_named(checkpoints, marian, name):
    if name == "tf_model.h5":
        (marian / "model.safetensors").unlink()
        shutil.copy(checkpoints / "keras" / name, marian)
    whole = (marian / name).read_bytes()
    pointer = b"version https://git-lfs.github.com/spec/v1\n"
    for content in (
        b"",
        whole[:9],
        whole[: len(whole) // 2],
        whole[:-9],
        pointer,
        Random(0).randbytes(500),
    ):
        (marian / name).write_bytes(content)
        assert name in refusal(marian)
    (marian / name).unlink()
    assert name in refusal(marian)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"model_type": "t5"}, "of the kind 't5'"),
        ({"activation_function": "tanh"}, "activation_function='tanh'"),
        ({"normalize_before": True}, "normalize_before=True"),
        ({"decoder_attention_heads": 4}, "same number of heads"),
        ({"d_model": 64}, "has the shape"),
        ({"encoder_layers": 1}, "more than 1 encoder layers"),
        ({"decoder_layers": 2}, "lacks decoder.layers.1"),
        ({"eos_token_id": 5}, "stop token"),
        ({"decoder_start_token_id": 10**6}, "decoder_start_token_id"),
    ],
)
def test_a_config_that_is_not_of_these_weights(marian, change, cause):
    edit_json(marian / "config.json", **change)
    assert cause in refusal(marian)


@pytest.mark.parametrize("name", FILES[1:])
def test_a_file_of_another_model(checkpoints, marian, name):
    shutil.copy(checkpoints / "separate" / name, marian)
    assert any(each in refusal(marian) for each in ("different models", "does not fit"))


def test_weights_that_are_not_numbers(marian):
    tensors = load_file(marian / "model.safetensors")
    tensors["model.encoder.layers.1.fc1.bias"][3] = np.nan
    save_file(tensors, marian / "model.safetensors")
    assert "NaN or infinity in encoder.layers.1.fc1.bias" in refusal(marian)


def test_a_pickle_is_never_opened(marian):
    class Trap:
        def __reduce__(self):
            return open, (str(marian / "ran"), "w")

    (marian / "model.safetensors").unlink()
    (marian / "pytorch_model.bin").write_bytes(pickle.dumps(Trap()))
    command = shlex.split(refusal(marian).partition("installed: ")[2])
    assert command[:2] == ["python", "-c"] and command[3:] == [str(marian)] * 2
    assert not (marian / "ran").exists()


def test_weights_are_not_read_from_other_files(checkpoints, tmp_path):
    folder = shutil.copytree(checkpoints / "keras", tmp_path / "model")
    (private := tmp_path / "private").write_bytes(bytes(4 * 64))
    with h5py.File(folder / "tf_model.h5", "r+") as file:
        name = file.visit(lambda name: name if name.endswith("fc1/bias:0") else None)
        del file[name]
        file.create_dataset(name, (64,), "f4", external=str(private))
    assert "lacks" in refusal(folder)


@pytest.mark.parametrize(
    ("name", "pair", "message"),
    [
        ("shared", ("en", "es"), "Spanish to English, not English to Spanish"),
        ("separate", ("es", "de"), "Spanish to eng, spa, not Spanish to German"),
    ],
)
def test_another_language_pair(checkpoints, name, pair, message):
    checkpoint = Checkpoint.open(checkpoints / name)
    checkpoint.require_pair("es-MX", "en-GB", name)
    with pytest.raises(InputError, match=message):
        checkpoint.require_pair(*pair, name)
