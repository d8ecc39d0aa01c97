import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from handlens.holes.finding.ramps import Ramp, fit_ramp, fit_ramps


@given(seed=st.integers(0, 10**6))
def test_stretches_of_any_lengths_give_their_own_ramps_together_and_alone(seed):
    rng = np.random.default_rng(seed)
    tops, starts = 30 * np.arange(5), 30 * np.arange(5) + rng.integers(2, 9, 5)
    ends = starts + rng.integers(0, 9, 5)
    bases = ends + rng.integers(2, 9, 5)
    points = sum(
        Ramp(*ramp, 0, 0).blend(np.arange(150))[:, None] * [300, -200] for ramp in zip(starts, ends, strict=True)
    )
    stretches = np.column_stack([tops, bases])
    together = fit_ramps(points, np.tile(np.eye(2), (5, 1, 1)), stretches, stretches)
    assert [(ramp.start, ramp.end) for ramp in together] == list(zip(starts, ends, strict=True))
    assert together == [fit_ramp(points[top:base], top, top, base) for top, base in stretches]
