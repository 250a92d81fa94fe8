"""Converts a model's `encode` and `step` to Core ML programs with fixed shapes."""

from collections.abc import Callable, Iterator
from typing import Any

import coremltools as ct
import numpy as np
import tensorflow as tf
from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil import Program, register_tf_op
from coremltools.converters.mil.mil import Block, Operation
from coremltools.converters.mil.mil.passes.pass_pipeline import PassPipelineManager

from pocketmt.export.op_overrides import core_ml_overrides
from pocketmt.models.base import Seq2Seq
from pocketmt.models.layers import Tensor, Tensors
from pocketmt.runtime.manifest import ENCODED, NEXT_STATE, STATE

TARGET = ct.target.iOS16


def convert_model(model: Seq2Seq, rows: int) -> dict[str, Program]:
    """Convert to float32 `encoder` and `decoder` programs, with the names that `Manifest` uses.

    The encoder takes (1, max_length) ids, and the decoder `rows` hypotheses of one sentence. An
    input that the model never reads is left out.
    """

    def encode(inputs: Tensors) -> Tensors:
        encoded, state = model.encode(inputs["source_ids"])
        # A first state is often constant, and Core ML expects outputs to be computed.
        zero = tf.minimum(tf.cast(inputs["source_ids"][0, :1], tf.float32), 0.0)
        state = {name: tensor + zero for name, tensor in state.items()}
        return _add_prefix(ENCODED, encoded) | _add_prefix(STATE, state)

    def step(inputs: Tensors) -> Tensors:
        state, encoded = _strip_prefix(STATE, inputs), _strip_prefix(ENCODED, inputs)
        logits, state, attention = model.step(inputs["tokens"], inputs["position"], state, encoded)
        outputs = {"logits": logits} | _add_prefix(NEXT_STATE, state)
        return outputs if attention is None else outputs | {"attention": attention}

    encoder = _convert(encode, [tf.TensorSpec((1, model.max_length), tf.int32, "source_ids")])
    step_inputs = [
        tf.TensorSpec((rows,), tf.int32, "tokens"),
        tf.TensorSpec((1,), tf.int32, "position"),
    ]
    for output in encoder.functions["main"].outputs:
        shape = (rows if output.name.startswith(STATE) else 1, *output.shape[1:])
        step_inputs.append(tf.TensorSpec(shape, tf.float32, output.name))
    return {"encoder": encoder, "decoder": _convert(step, step_inputs)}


def lower_to_float16(program: Program) -> None:
    """Switch a program's arithmetic and weights to float16. Inputs and outputs keep their types."""
    _apply_passes(program, "default", "backend_mlprogram")
    _hoist_matrices(program.functions["main"])


def operations_of(block: Block) -> Iterator[Operation]:
    """Yield a block's operations, including those nested in loops."""
    for operation in block.operations:
        yield operation
        for inner in operation.blocks:
            yield from operations_of(inner)


def replace_operation(old: Any, build: Callable[..., Any], **arguments: Any) -> Any:
    """Put the operation that `build` makes in the place of `old`, and return its output."""
    block = old.enclosing_block
    with block:
        new = build(**arguments, name=old.outputs[0].name, before_op=old)
        block.replace_uses_of_var_after_op(old, old.outputs[0], new, force_replace=True)
        unread = [each.op for each in old.get_flattened_inputs() if each.child_ops == [old]]
        block.remove_ops([old])
    for constant in dict.fromkeys(op for op in unread if op and op.op_type == "const"):
        constant.remove_from_block()
    return new


def _convert(function: Callable[[Tensors], Tensors], inputs: list[tf.TensorSpec]) -> Program:
    names: list[str] = []

    def positional(*tensors: Tensor) -> list[Tensor]:
        outputs = function({spec.name: x for spec, x in zip(inputs, tensors, strict=True)})
        names[:] = outputs
        return list(outputs.values())

    with core_ml_overrides():
        graph = tf.function(positional, autograph=False).get_concrete_function(*inputs)
    program = ct.convert(
        [graph],
        source="tensorflow",
        convert_to="milinternal",
        inputs=[
            ct.TensorType(spec.name, tuple(spec.shape), spec.dtype.as_numpy_dtype)
            for spec, tensor in zip(inputs, graph.inputs, strict=False)
            if tensor.consumers()
        ],
        outputs=[ct.TensorType(output.op.name, dtype=np.float32) for output in graph.outputs],
        compute_precision=ct.precision.FLOAT32,
        minimum_deployment_target=TARGET,
    )
    named = {output.op.name: name for output, name in zip(graph.outputs, names, strict=True)}
    for output in program.functions["main"].outputs:
        output.set_name(named[output.name])
    _use_linear_layers(program)
    _apply_passes(program, "cleanup", "backend_mlprogram")
    return program


def _use_linear_layers(program: Program) -> None:
    """Store every matrix as (outputs, inputs), so that a tied embedding table is stored once."""
    for product in program.find_ops(op_type="matmul"):
        matrix = product.y.val
        if matrix is not None and matrix.ndim == 2 and not product.transpose_x.val:
            weight = matrix if product.transpose_y.val else np.ascontiguousarray(matrix.T)
            replace_operation(product, mb.linear, x=product.x, weight=weight)


def _hoist_matrices(main: Block) -> None:
    """Move matrices out of loops, so that no runtime decompresses one on every iteration."""
    for operation in list(operations_of(main)):
        block, old = operation.enclosing_block, operation.outputs[0]
        if block is not main and operation.op_type == "const" and old.rank == 2:
            with main:
                new = mb.const(val=old.val, before_op=block.outer_op)
            with block:
                block.replace_uses_of_var_after_op(operation, old, new, force_replace=True)
            operation.remove_from_block()


def _apply_passes(program: Program, *pipelines: str) -> None:
    for name in pipelines:
        PassPipelineManager.apply_pipeline(program, ct.PassPipeline.get_pipeline(name))


@register_tf_op(override=True)
def Square(context: Any, node: Any) -> None:
    """Convert to `square`: coremltools' own x * x is not recognised as part of a layer norm."""
    context.add(node.name, mb.square(x=context[node.inputs[0]], name=node.name))


def _add_prefix(prefix: str, tensors: Tensors) -> Tensors:
    return {prefix + name: tensor for name, tensor in tensors.items()}


def _strip_prefix(prefix: str, tensors: dict[str, Any]) -> Tensors:
    return {name.removeprefix(prefix): x for name, x in tensors.items() if name.startswith(prefix)}
