"""Label-smoothed cross-entropy, with few passes over the logits, which are the largest tensor."""

from keras import ops

from pocketmt.models.base import Seq2Seq
from pocketmt.models.layers import Tensor, chances_and_log_total
from pocketmt.models.precision import product
from pocketmt.tokenizers.special import PAD, START


def mean_loss(
    model: Seq2Seq, source_ids: Tensor, target_ids: Tensor, smoothing: float, training: bool
) -> Tensor:
    """The loss a target token, for targets that end in the stop token."""
    previous = ops.concatenate([ops.full_like(target_ids[:, :1], START), target_ids[:, :-1]], 1)
    features = model.features(source_ids, previous, training=training)
    features = ops.reshape(features, (-1, model.feature_width))
    wanted = ops.reshape(target_ids, (-1,))
    matrix, bias = model.output_layer()

    def aimed_at(weights: Tensor) -> Tensor:
        return (1 - smoothing) * ops.take(weights, wanted, 0) + smoothing * ops.mean(weights, 0)

    probs, log_total = chances_and_log_total(ops.stop_gradient(model.logits(features)))
    # With the probs held still, the expected logit has the gradient of log_total.
    expected = ops.sum(features * product(probs, matrix), axis=1)
    aimed = ops.sum(features * aimed_at(matrix), axis=1)
    if bias is not None:
        expected, aimed = expected + ops.sum(probs * bias, axis=1), aimed + aimed_at(bias)
    losses = expected + ops.stop_gradient(log_total - expected) - aimed
    return ops.sum(losses * ops.cast(ops.not_equal(wanted, PAD), "float32")) / ops.maximum(
        real_tokens(target_ids), 1
    )


def real_tokens(ids: Tensor) -> Tensor:
    return ops.sum(ops.cast(ops.not_equal(ids, PAD), "float32"))
