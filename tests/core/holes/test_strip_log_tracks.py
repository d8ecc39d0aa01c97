import numpy as np
from matplotlib.figure import Figure

from handlens.plots.strip_log_tracks import draw_track
from handlens.plots.track_kinds import Curve, Graph


def test_a_steady_band_is_not_stretched_across_its_track():
    axes, depth_m = Figure().subplots(), np.arange(10.0)
    axes.set_ylim(10, 0)
    steady = Curve("", "blue", 2207 + depth_m / 10, depth_m)
    draw_track(Graph("Al-OH", "nm", 1.3, [steady], False, 0, (2195, 2215)), np.arange(10), axes)
    low_nm, high_nm = axes.get_xlim()
    assert low_nm <= 2195 < 2215 <= high_nm
    assert axes.get_ylim() == (10, 0)
