import numpy as np
import pytest

from pocketmt.classification.comparison import accuracy_gain
from pocketmt.classification.folds import make_folds
from pocketmt.errors import InputError


def numbered(count, copies=1):
    return make_folds([str(n) for n in range(count)] * copies, ["a", "b"] * (count * copies // 2))


def test_twins_share_a_fold_whatever_their_label_or_place():
    spellings = ("Café {}", "café  {}!", "<p>CafÃ© {}</p>")
    texts = [each.format(n) for n in range(40) for each in spellings]
    labels = [label for n in range(40) for label in ("ab"[n % 2], "ab"[n % 2], "b")]
    folds = make_folds(texts, labels)
    assert (folds.of_row.reshape(40, 3) == folds.of_row[::3, None]).all()
    assert (make_folds(texts[::-1], labels[::-1]).of_row[::-1] == folds.of_row).all()


def test_each_fold_has_its_share_of_a_rare_label():
    folds = make_folds([str(n) for n in range(100)], ["common"] * 90 + ["rare"] * 10)
    assert [(len(test), folds.labels[test].sum()) for _, test in folds] == [(20, 2)] * 5


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["a"] * 20, "needs two labels"),
        (["a"] * 17 + ["b"] * 3, "'b' has 3"),
        (list("abcdefghijklmnopqrst"), "20 different labels"),
    ],
)
def test_labels_that_cannot_be_cross_validated(labels, message):
    with pytest.raises(InputError, match=message):
        make_folds([str(n) for n in range(20)], labels)


def test_the_interval_is_nadeau_and_bengios():
    folds, right = numbered(1000), np.zeros(1000, bool)
    for fold, gained in enumerate((0, 10, 20, 30, 40)):
        right[np.flatnonzero(folds.of_row == fold)[:gained]] = True
    gain = accuracy_gain(right, np.zeros(1000, bool), folds, comparisons=1)
    # The folds gain 0, 5, 10, 15 and 20 points, which have a variance of 62.5.
    assert gain.gain == pytest.approx(10)
    assert gain.high - gain.gain == pytest.approx(1.962 * np.sqrt(62.5 * (1 / 5 + 1 / 4)), abs=0.01)


def test_copies_of_a_text_are_no_more_evidence():
    one, other = np.random.default_rng(0).random((2, 200)) < 0.8
    once = accuracy_gain(one, other, numbered(200), 1)
    often = accuracy_gain(np.tile(one, 9), np.tile(other, 9), numbered(200, copies=9), 1)
    assert often.high == pytest.approx(once.high)


def test_many_arms_raise_few_false_alarms_and_a_real_gain_is_seen():
    rng, folds = np.random.default_rng(0), numbered(1000)

    def verdicts(accuracy, arms):
        baseline, *others = (
            rng.random((1 + arms, 1000)) < np.array([0.7] + [accuracy] * arms)[:, None]
        )
        return {accuracy_gain(each, baseline, folds, arms).verdict for each in others}

    assert sum(verdicts(0.7, arms=20) != {"no evidence"} for _ in range(100)) <= 5
    assert verdicts(0.9, arms=20) == {"helps"}
    assert verdicts(0.5, arms=20) == {"hurts"}
