import numpy as np
import pytest

from pocketmt.runtime.float16 import round_to_float16


def by_casting(x):
    with np.errstate(over="ignore"):
        return x.astype(np.float16).astype(np.float32)


def test_every_float16_value_every_tie_and_their_neighbours():
    exact = np.arange(0x7800, dtype=np.uint16).view(np.float16).astype(np.float32)
    ties = (exact[1:] + exact[:-1]) / 2
    points = np.concatenate([exact, ties])
    x = np.concatenate([points, np.nextafter(points, 0), np.nextafter(points, np.inf)])
    x = np.concatenate([x, -x])
    np.testing.assert_array_equal(round_to_float16(x), by_casting(x))


@pytest.mark.parametrize("extreme", [32768.0, 65519.0, 65520.0, -1e9, 3e38, np.inf, np.nan])
def test_values_near_and_past_the_end_of_the_range(extreme):
    x = np.random.default_rng(0).normal(size=5000).astype(np.float32)
    x[7] = extreme
    with np.errstate(over="ignore"):
        np.testing.assert_array_equal(round_to_float16(x), by_casting(x))


def test_a_strided_input_is_rounded_and_left_alone():
    x = np.random.default_rng(0).normal(size=(100, 100)).astype(np.float32)
    before = x.copy()
    np.testing.assert_array_equal(round_to_float16(x.T[::2]), by_casting(x.T[::2]))
    np.testing.assert_array_equal(x, before)
