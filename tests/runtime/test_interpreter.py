"""Small programs are built with coremltools, saved, read back and run."""

import coremltools as ct
import numpy as np
import pytest
from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.mil import types
from coremltools.optimize._utils import pack_elements_into_bits

from pocketmt.errors import CheckFailed
from pocketmt.export.saving import Metadata, save_package
from pocketmt.runtime.interpreter import Interpreter
from pocketmt.runtime.operations import OPERATIONS
from pocketmt.runtime.package import read_package

CALLS = 3
RANDOM = np.random.default_rng(0)


def numbers(*shape, dtype=np.float32):
    return RANDOM.normal(size=shape).astype(dtype)


def integers(limit, *shape, dtype=np.int32):
    return RANDOM.integers(limit, size=shape).astype(dtype)


def interpreter(path, build, examples):
    specs = [mb.TensorSpec(x.shape, types.numpy_type_to_builtin_type(x.dtype)) for x in examples]
    functions = {1: lambda p: build(p), 2: lambda p, q: build(p, q)}
    program = mb.program(specs, opset_version=ct.target.iOS16)(functions[len(specs)])
    save_package(program, Metadata("", "", {}), path / "test.mlpackage")
    return Interpreter(read_package(path / "test.mlpackage"))


def run(path, build, *inputs):
    """Inputs have the axis of calls. Booleans cannot leave a package, so they come as numbers."""

    def as_output(*tensors):
        result = build(*tensors)
        return mb.cast(x=result, dtype="int32") if result.dtype == types.bool else result

    loaded = interpreter(path, as_output, [x[0] for x in inputs])
    widened = (x.astype(np.float32) if x.dtype == np.float16 else x for x in inputs)
    [result] = loaded.run(dict(zip("pq", widened, strict=False))).values()
    return result


def inferred(build, *values):
    """What coremltools computes itself, when an operation's inputs are constants."""
    found = []

    @mb.program([mb.TensorSpec((1,))], opset_version=ct.target.iOS16)
    def _(unused):
        found.append(build(*(mb.const(val=value) for value in values)))
        return unused

    return found[0].val


def cases(dtype):
    """By operation: a function that applies it, and its inputs."""

    def tensor(*shape):
        return numbers(CALLS, *shape, dtype=dtype)

    def unary(name, **fixed):
        return name, lambda x: getattr(mb, name)(x=x, **fixed), [tensor(2, 1, 4, 6)]

    def binary(name, x, y, **fixed):
        return name, lambda x, y: getattr(mb, name)(x=x, y=y, **fixed), [x, y]

    table, gamma, beta = (numbers(*shape, dtype=dtype) for shape in [(7, 6), (6,), (6,)])
    bias, choice = numbers(7, dtype=dtype), numbers(4, 1) > 0
    for name in ("add", "sub", "mul", "maximum", "minimum"):
        yield binary(name, tensor(3, 1, 4), tensor(3, 4))
    for name in ("equal", "not_equal", "less", "greater"):
        yield binary(name, tensor(3).round(), tensor(5, 3).round())
    for name in ("relu", "sigmoid", "tanh", "identity"):
        yield unary(name)
    yield unary("gelu", mode="EXACT")
    for name in ("reduce_mean", "reduce_sum"):
        yield unary(name, axes=[0, -1], keep_dims=True)
        yield unary(name, axes=[2], keep_dims=False)
    for axis in (0, -1):
        yield unary("softmax", axis=axis)
    for to in ("fp16", "fp32", "int32"):
        yield unary("cast", dtype=to)
    yield unary("expand_dims", axes=[-2])
    yield "expand_dims", lambda x: mb.expand_dims(x=x, axes=[0, 2]), [tensor(2, 3)]
    yield unary("squeeze", axes=[1])
    yield "split", lambda x: mb.split(x=x, num_splits=3, axis=1)[1], [tensor(2, 6)]
    yield unary("reshape", shape=[4, -1])
    yield unary("transpose", perm=[2, 0, -1, -3])
    yield unary("tile", reps=[1, 3, 2, 1])
    yield unary("linear", weight=table, bias=bias)
    yield unary("layer_norm", axes=[3], gamma=gamma, beta=beta, epsilon=dtype(0.1))
    yield unary(
        "slice_by_index",
        begin=[1, 0, 3, 1],
        end=[2, 1, 1, -1],
        stride=[1, 1, -1, 2],
        begin_mask=[False, False, False, True],
        end_mask=[False, False, True, False],
        squeeze_mask=[True, False, False, False],
    )
    yield binary("matmul", tensor(3, 2, 4), tensor(4, 5))
    yield binary("matmul", tensor(3, 4, 2), tensor(3, 5, 4), transpose_x=True, transpose_y=True)
    yield "select", lambda a, b: mb.select(cond=choice, a=a, b=b), [tensor(4, 2), tensor(4, 2)]
    yield "concat", lambda x: mb.concat(values=[x, table], axis=0), [tensor(2, 6)]
    yield "concat", lambda x, y: mb.concat(values=[x, y], axis=-1), [tensor(2, 3), tensor(2, 1)]
    yield "const", lambda x: mb.add(x=x, y=mb.const(val=table)), [tensor(6)]
    for axis in (0, 1):
        ids = integers(6, CALLS, 2, 4)
        yield "gather", lambda i, axis=axis: mb.gather(x=table, indices=i, axis=axis), [ids]
    yield "gather", lambda x, i: mb.gather(x=x, indices=i, axis=-1), [tensor(3, 6), ids]
    yield "gather", lambda x, i: mb.gather(x=x, indices=i, axis=0), [tensor(6, 3), ids]


CASES = [
    pytest.param(*case, dtype, id=f"{case[0]}-{dtype.__name__}")
    for dtype in (np.float32, np.float16)
    for case in cases(dtype)
]
COMPRESSED = [
    *(
        (
            "constexpr_affine_dequantize",
            {
                "quantized_data": integers(200, 12, 12, dtype=np.uint8).astype(kind),
                "zero_point": zero_point,
                "scale": numbers(12, dtype=np.float16),
                "axis": axis,
            },
        )
        for kind, zero_point, axis in [
            (np.int8, np.int8(0), 0),
            (np.uint8, integers(99, 12, dtype=np.uint8), 1),
        ]
    ),
    *(
        (
            "constexpr_lut_to_dense",
            {
                "indices": pack_elements_into_bits(integers(2**bits, 35, dtype=np.uint8), bits),
                "lut": numbers(2**bits, dtype=np.float16),
                "shape": np.array([5, 7], np.uint32),
            },
        )
        for bits in (4, 6)
    ),
]


def test_every_operation_has_a_case():
    tested = {case.values[0] for case in CASES} | {name for name, _ in COMPRESSED}
    assert tested | {"silu"} == set(OPERATIONS)


def test_silu_which_coremltools_cannot_infer():
    found = OPERATIONS["silu"](x=np.array([[-2, 0, 1]], np.float32))
    np.testing.assert_allclose(found, [[-0.238406, 0, 0.731059]], atol=1e-6)


@pytest.mark.parametrize(("name", "build", "inputs", "dtype"), CASES)
def test_operation_agrees_with_value_inference(tmp_path, name, build, inputs, dtype):
    found = run(tmp_path, build, *inputs)
    expected = np.stack([inferred(build, *call) for call in zip(*inputs, strict=True)])
    assert found.shape == expected.shape
    # coremltools rounds inside some float16 operations, and the interpreter only after them.
    tolerance = 1e-5 if dtype == np.float32 else 3e-3
    np.testing.assert_allclose(found, expected.astype(float), rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize(("name", "arguments"), COMPRESSED)
def test_compressed_weights_agree_with_value_inference(tmp_path, name, arguments):
    expected = []

    def build(x):
        weights = getattr(mb, name)(**arguments)
        expected.append(weights.op.materialized_val_inference())
        return mb.mul(x=x, y=weights)

    np.testing.assert_array_equal(run(tmp_path, build, np.ones((1, 1), np.float16)), expected)


@pytest.mark.parametrize(("dtype", "expected"), [("fp16", 0), ("fp32", 0.25)])
@pytest.mark.parametrize("size", [1, 5000])
def test_rounds_only_where_the_program_does(tmp_path, dtype, expected, size):
    def add_and_take_away(x):
        large = np.float16(2048) if dtype == "fp16" else np.float32(2048)
        total = mb.add(x=mb.cast(x=x, dtype=dtype), y=large)
        return mb.cast(x=mb.sub(x=total, y=large), dtype="fp32")

    result = run(tmp_path, add_and_take_away, np.full((1, size), 0.25, np.float32))
    assert set(result.ravel()) == {expected}


def test_a_cast_rounds_and_overflows(tmp_path):
    def there_and_back(x):
        return mb.cast(x=mb.cast(x=x, dtype="fp16"), dtype="fp32")

    result = run(tmp_path, there_and_back, np.array([[2049, 1e5]], np.float32))
    assert result.tolist() == [[2048, np.inf]]


def test_each_call_leaves_a_loop_when_its_own_condition_fails(tmp_path):
    def first_multiple_from_ten(step):
        return mb.while_loop(
            _cond=lambda total: mb.squeeze(x=mb.less(x=total, y=10.0), axes=[0]),
            _body=lambda total: mb.add(x=total, y=step),
            loop_vars=(mb.mul(x=step, y=1.0),),
        )

    steps = np.array([[3], [50], [7], [1]], np.float32)
    assert run(tmp_path, first_multiple_from_ten, steps).tolist() == [[12], [50], [14], [10]]


def test_an_unknown_operation_is_refused_by_name(tmp_path):
    with pytest.raises(CheckFailed, match=r"test\.mlpackage uses the operation cumsum"):
        interpreter(tmp_path, lambda x: mb.cumsum(x=x), [numbers(4)])


def test_an_unknown_form_of_an_operation_is_refused(tmp_path):
    def build(x, indices):
        return mb.gather(x=x, indices=indices, axis=1, batch_dims=1)

    with pytest.raises(CheckFailed, match="gather with batch_dims"):
        run(tmp_path, build, numbers(1, 2, 3), integers(3, 1, 2, 2))


def test_an_input_of_another_shape_is_refused(tmp_path):
    loaded = interpreter(tmp_path, lambda x: mb.relu(x=x), [numbers(4)])
    with pytest.raises(ValueError, match="shape"):
        loaded.run({"p": numbers(1, 5)})


@pytest.mark.parametrize("rows", [4, 40])
def test_a_wide_dense_layer_gives_each_call_what_it_would_get_alone(rows):
    x, weight, bias = numbers(7, rows, 64), np.asfortranarray(numbers(300, 64)), numbers(300)
    together = OPERATIONS["linear"](x, weight, bias)
    np.testing.assert_allclose(together, x @ weight.T + bias, atol=1e-4)
    assert (together[5:6] == OPERATIONS["linear"](x[5:6], weight, bias)).all()
