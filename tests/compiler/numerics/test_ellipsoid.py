import numpy as np
import pytest

from prefdsl.compiler.numerics.ellipsoid import largest_ellipsoid


@pytest.mark.parametrize("width", [1, 2, 5, 19])
@pytest.mark.parametrize("seed", range(3))
def test_the_centre_of_a_thin_simplex_is_its_centroid_whatever_rows_are_added(seed, width):
    rng = np.random.default_rng(seed)
    corners = rng.normal(size=(width + 1, width)) * 10.0 ** rng.uniform(-4, 0, width)
    corners -= rng.dirichlet(np.full(width + 1, 0.7)) @ corners
    shares = np.linalg.inv(np.c_[corners, np.ones(width + 1)]).T
    shares = np.vstack([shares, shares[:1], rng.random((6, width + 1)) @ shares])
    centre, _ = largest_ellipsoid(-shares[:, :-1], shares[:, -1])
    assert shares[: width + 1] @ np.append(centre, 1) == pytest.approx(1 / (width + 1), abs=1e-9)
