"""Label-smoothed cross-entropy, with few passes over the logits, which are the largest tensor."""

import math
from typing import NamedTuple

import keras
from keras import ops

from pocketmt.models.base import Seq2Seq
from pocketmt.models.layers import Tensor, softmax_and_logsumexp
from pocketmt.models.precision import product
from pocketmt.tokenizers.special import PAD, START


class OutputSample(NamedTuple):
    """The tokens that a sampled softmax scores, and how many tokens each stands for, as a log."""

    ids: Tensor
    log_weights: Tensor


def sample_outputs(
    target_ids: Tensor, output_size: int, share: float, seed: keras.random.SeedGenerator
) -> OutputSample:
    """Take every token of the batch's targets, and a random `share` of the others.

    With the weights, the sample's sum estimates the softmax's denominator without bias.
    """
    present = ops.bincount(ops.reshape(target_ids, (-1,)), minlength=output_size) > 0
    drawn = keras.random.uniform((output_size,), seed=seed) < share
    ids = ops.nonzero(ops.logical_or(present, drawn))[0]
    return OutputSample(ids, ops.where(ops.take(present, ids), 0.0, -math.log(share)))


def mean_loss(
    model: Seq2Seq,
    source_ids: Tensor,
    target_ids: Tensor,
    smoothing: float,
    training: bool,
    sample: OutputSample | None = None,
) -> Tensor:
    """Return the mean cross-entropy per target token, ignoring padding.

    `source_ids` is (batch, source length) and `target_ids` is (batch, target length). Each sentence
    ends in the stop token. With `sample`, the softmax covers only those tokens.
    """
    previous = ops.concatenate([ops.full_like(target_ids[:, :1], START), target_ids[:, :-1]], 1)
    features = model.features(source_ids, previous, training=training)
    features = ops.reshape(features, (-1, model.feature_width))
    labels = ops.reshape(target_ids, (-1,))
    matrix, bias = model.output_layer()

    def smoothed_target(weights: Tensor) -> Tensor:
        return (1 - smoothing) * ops.take(weights, labels, 0) + smoothing * ops.mean(weights, 0)

    scored, offsets = matrix, bias
    if sample is not None:
        scored = ops.take(matrix, sample.ids, 0)
        offsets = sample.log_weights + (0 if bias is None else ops.take(bias, sample.ids))
    logits = product(features, ops.transpose(scored))
    logits = logits if offsets is None else logits + offsets
    probs, log_normaliser = softmax_and_logsumexp(ops.stop_gradient(logits))
    # The gradient of logsumexp is softmax, so reuse the softmax: with `probs` constant, the
    # expected logit has that same gradient.
    expected_logit = ops.sum(features * product(probs, scored), axis=1)
    target_logit = ops.sum(features * smoothed_target(matrix), axis=1)
    if bias is not None:
        expected_logit, target_logit = (
            expected_logit + ops.sum(probs * offsets, axis=1),
            target_logit + smoothed_target(bias),
        )
    losses = expected_logit + ops.stop_gradient(log_normaliser - expected_logit) - target_logit
    return ops.sum(losses * ops.cast(ops.not_equal(labels, PAD), "float32")) / ops.maximum(
        count_tokens(target_ids), 1
    )


def count_tokens(ids: Tensor) -> Tensor:
    """Count the ids that are not padding, as a float32 scalar."""
    return ops.sum(ops.cast(ops.not_equal(ids, PAD), "float32"))
