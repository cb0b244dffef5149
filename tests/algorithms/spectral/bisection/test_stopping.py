from types import SimpleNamespace

import numpy as np
import pytest

from algorithms.spectral.bisection.stopping import NUMBERS, stop_terms


@pytest.mark.parametrize("size", [2, 1_000_000, 47_000_000])
def test_an_entry_of_zero_fits_the_sum_in_a_group_of_any_size(size):
    group = SimpleNamespace(degree=1.0, tree=SimpleNamespace(size=size))
    assert size * np.linalg.norm(stop_terms(group, 1.0, 0.0, 0.0)) < NUMBERS.limit
