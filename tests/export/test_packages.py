"""What is in the saved packages, and that they compute what Keras does."""

import dataclasses
import shutil
from collections import Counter

import coremltools as ct
import numpy as np
import pytest
from coremltools.converters.mil.frontend.milproto import load as coremltools_reader

from pocketmt.config.release import DecodingSettings
from pocketmt.decoding.beam import beam_search
from pocketmt.decoding.keras_stepper import KerasStepper
from pocketmt.errors import CheckFailed
from pocketmt.export.agreement import check_agreement, check_constants
from pocketmt.export.candidates import PRECISIONS
from pocketmt.runtime.package import MODEL_FILE, WEIGHT_FILE, read_package
from tests.models.random_models import random_model

RANDOM = np.random.default_rng(0)
SOURCES = [RANDOM.integers(4, 300, RANDOM.integers(1, 12)).tolist() for _ in range(40)]


def search(model, sources):
    return beam_search(model, sources, DecodingSettings())


@pytest.fixture(scope="module")
def keras_with(converted):
    """Gives a stepper over the Keras model, holding the weights asked for."""
    model = random_model(converted[0], vocabulary_size=300)
    stepper = KerasStepper(model, normalised=False)

    def with_weights(weights):
        model.set_weights(weights)
        return stepper

    return with_weights


@pytest.fixture
def saved(converted):
    return converted[1]


@pytest.mark.parametrize("precision", PRECISIONS)
def test_an_untrained_model_full_of_ties_agrees_with_keras(saved, keras_with, precision):
    candidate = saved[precision]
    for package, constants in candidate.constants.items():
        check_constants(package, constants)
    found = check_agreement(candidate.stepper(), keras_with(candidate.weights), SOURCES, search)
    if precision == "float32":
        assert found.largest_logit_difference < 1e-4
        assert found.identical == len(SOURCES)
    else:
        assert 1e-4 < found.largest_logit_difference < 0.1


def test_a_wrong_bias_or_matrix_shows_in_the_logits(saved, keras_with):
    candidate = saved["float16"]
    for rank in (1, 2):
        weights = list(candidate.weights)
        index = max(index for index, weight in enumerate(weights) if weight.ndim == rank)
        weights[index] = weights[index][::-1]
        with pytest.raises(CheckFailed, match="logits differ"):
            check_agreement(candidate.stepper(), keras_with(weights), SOURCES, search)


def test_a_fault_in_search_alone_shows_in_the_translations(saved, keras_with):
    stepper = saved["float16"].stepper()
    honest_step = stepper.step

    def step(tokens, position, state, memory):
        logits, *rest = honest_step(tokens, position, state, memory)
        in_search = len(tokens) == 4 * len(memory["mask"])
        return (np.roll(logits, 1, axis=1) * 2 if in_search else logits), *rest

    stepper.step = step
    with pytest.raises(CheckFailed, match="sentences differently"):
        check_agreement(stepper, keras_with(saved["float16"].weights), SOURCES, search)


def test_attention_that_is_one_position_out_fails(saved, keras_with):
    stepper = saved["float16"].stepper()
    honest_step = stepper.step

    def step(*arguments):
        logits, state, attention = honest_step(*arguments)
        return logits, state, np.roll(attention, 1, axis=1)

    stepper.step = step
    with pytest.raises(CheckFailed, match="attention differs"):
        check_agreement(stepper, keras_with(saved["float16"].weights), SOURCES, search)


def test_logits_that_are_not_numbers_fail(saved, keras_with):
    weights = [weight * np.nan for weight in saved["float16"].weights]
    with pytest.raises(CheckFailed, match="logits differ"):
        check_agreement(saved["float16"].stepper(), keras_with(weights), SOURCES, search)


@pytest.mark.parametrize("precision", PRECISIONS)
def test_the_lowest_bit_of_any_stored_array_is_noticed(saved, precision, tmp_path):
    candidate = saved[precision]
    package = shutil.copytree(candidate.decoder, tmp_path / "decoder.mlpackage")
    content = (package / WEIGHT_FILE).read_bytes()
    records = [
        at for at in range(0, len(content), 64) if content[at : at + 4] == b"\xef\xbe\xad\xde"
    ]
    assert len(records) > 30
    for record in records[::7]:
        changed = bytearray(content)
        changed[record + 64] ^= 1
        (package / WEIGHT_FILE).write_bytes(changed)
        with pytest.raises(CheckFailed, match=r"weight\.bin does not hold the weights"):
            check_constants(package, candidate.constants[candidate.decoder])


@pytest.mark.parametrize("beam", [1, 3, 4, 9])
def test_any_beam_width_runs_on_four_rows(saved, keras_with, beam):
    settings = DecodingSettings(beam=beam)
    found = beam_search(saved["float32"].stepper(), SOURCES[:6], settings)
    expected = beam_search(keras_with(saved["float32"].weights), SOURCES[:6], settings)
    assert [[h.ids for h in each] for each in found] == [[h.ids for h in each] for each in expected]


@pytest.mark.parametrize("precision", ["float32", "float16"])
def test_batch_mates_change_no_bit_of_a_score(saved, precision):
    stepper = saved[precision].stepper()
    together = search(stepper, SOURCES)
    for index in range(0, len(SOURCES), 8):
        assert search(stepper, [SOURCES[index]]) == [together[index]]


@pytest.mark.parametrize(
    ("precision", "limit"), [("int8", 0.007), ("palette6", 0.03), ("palette4", 0.11)]
)
def test_every_matrix_is_compressed_near_the_best_possible_error(saved, precision, limit):
    """For normal weights the best 6 and 4 bit tables have errors of 2.5% and 9.7%."""
    for stored, original in zip(saved[precision].weights, saved["float32"].weights, strict=True):
        error = np.linalg.norm(stored - original) / np.linalg.norm(original)
        assert 0 < error < limit if original.ndim == 2 else error == 0


def test_the_decoder_stores_the_embedding_table_once(saved):
    shapes = [op.outputs[0].shape for op in read_package(saved["int8"].decoder).operations]
    assert shapes.count((300, 16)) + shapes.count((16, 300)) == 1


def test_every_layer_norm_is_one_operation(saved):
    encoder, decoder = (
        Counter(operation.type for operation in read_package(package).operations)
        for package in (saved["float16"].encoder, saved["float16"].decoder)
    )
    assert (encoder["layer_norm"], decoder["layer_norm"]) == (2 * 2 + 1, 2 * 3 + 1)


@pytest.mark.skipif(coremltools_reader.BlobReader is None, reason="no native coremltools modules")
@pytest.mark.parametrize("precision", ["float16", "int8", "palette4"])
def test_coremltools_opens_and_type_checks_the_packages(saved, precision):
    for package in (saved[precision].encoder, saved[precision].decoder):
        model = ct.models.MLModel(str(package), skip_model_load=True)
        spec = model.get_spec()
        program = coremltools_reader.load(spec, spec.specificationVersion, model.weights_dir)
        assert spec.specificationVersion == ct.target.iOS16
        assert "from es to en" in model.short_description
        assert model.user_defined_metadata["precision"] == precision

        features = [*spec.description.input, *spec.description.output]
        main = program.functions["main"]
        assert [f.name for f in features] == [*main.inputs, *(out.name for out in main.outputs)]
        assert all(feature.shortDescription for feature in features)
        kinds = ct.proto.FeatureTypes_pb2.ArrayFeatureType
        assert {f.type.multiArrayType.dataType for f in features} == {kinds.INT32, kinds.FLOAT32}


@pytest.mark.parametrize("name", [MODEL_FILE, WEIGHT_FILE])
@pytest.mark.parametrize("share", [0, 0.5, 0.999])
def test_a_file_cut_short_is_named(saved, tmp_path, name, share):
    package = shutil.copytree(saved["int8"].decoder, tmp_path / "decoder.mlpackage")
    content = (package / name).read_bytes()
    (package / name).write_bytes(content[: int(len(content) * share)])
    with pytest.raises(CheckFailed, match=f"decoder.mlpackage/{name}"):
        dataclasses.replace(saved["int8"], decoder=package).stepper()


def test_apples_package_library_changes_no_byte_by_opening_a_package(saved, tmp_path):
    native = pytest.importorskip("coremltools.libmodelpackage")
    for original in (saved["int8"].encoder, saved["int8"].decoder):
        index = shutil.copytree(original, tmp_path / original.name) / "Manifest.json"
        before = index.read_bytes()
        index.write_bytes(before + b" ")  # Gone afterwards, which shows that it was rewritten.
        native.ModelPackage(str(index.parent))
        assert index.read_bytes() == before
