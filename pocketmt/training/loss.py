"""Label-smoothed cross-entropy, with few passes over the logits, which are the largest tensor."""

from keras import ops

from pocketmt.models.base import Seq2Seq
from pocketmt.models.layers import Tensor, softmax_and_logsumexp
from pocketmt.models.precision import product
from pocketmt.tokenizers.special import PAD, START


def mean_loss(
    model: Seq2Seq, source_ids: Tensor, target_ids: Tensor, smoothing: float, training: bool
) -> Tensor:
    """Return the mean cross-entropy per target token, ignoring padding.

    `source_ids` is (batch, source length) and `target_ids` is (batch, target length). Each sentence
    ends in the stop token.
    """
    previous = ops.concatenate([ops.full_like(target_ids[:, :1], START), target_ids[:, :-1]], 1)
    features = model.features(source_ids, previous, training=training)
    features = ops.reshape(features, (-1, model.feature_width))
    labels = ops.reshape(target_ids, (-1,))
    matrix, bias = model.output_layer()

    def smoothed_target(weights: Tensor) -> Tensor:
        return (1 - smoothing) * ops.take(weights, labels, 0) + smoothing * ops.mean(weights, 0)

    probs, log_normaliser = softmax_and_logsumexp(ops.stop_gradient(model.logits(features)))
    # The gradient of logsumexp is softmax, so reuse the softmax: with `probs` constant, the
    # expected logit has that same gradient.
    expected_logit = ops.sum(features * product(probs, matrix), axis=1)
    target_logit = ops.sum(features * smoothed_target(matrix), axis=1)
    if bias is not None:
        expected_logit, target_logit = (
            expected_logit + ops.sum(probs * bias, axis=1),
            target_logit + smoothed_target(bias),
        )
    losses = expected_logit + ops.stop_gradient(log_normaliser - expected_logit) - target_logit
    return ops.sum(losses * ops.cast(ops.not_equal(labels, PAD), "float32")) / ops.maximum(
        count_tokens(target_ids), 1
    )


def count_tokens(ids: Tensor) -> Tensor:
    """Count the ids that are not padding, as a float32 scalar."""
    return ops.sum(ops.cast(ops.not_equal(ids, PAD), "float32"))
