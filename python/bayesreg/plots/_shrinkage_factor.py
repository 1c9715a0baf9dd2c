"""The distribution of the shrinkage factor κ = 1 / (1 + D v), where β ~ N(0, σ² v).

A result holds no draws of v, but given a draw of β, σ and the global scale, v has a density in
one dimension. It is evaluated on a grid of t = log(D v), and averaged over draws.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from .._result import Result, flat_draws, group, settings

Floats: TypeAlias = NDArray[np.float64]

MAX_DRAWS = 400
SLAB_SCALE = 2.5  # about the learnt one of a horseshoe in a family without σ
GRID, STEP = np.linspace(25, -25, 1001, retstep=True)  # t, in order of rising κ


class ShrinkageFactor:
    """The distribution of κ under a fit of `Lasso` or `Horseshoe`."""

    def __init__(self, idata: Result) -> None:
        self.prior = settings(idata)["prior"]
        posterior = group(idata, "posterior")
        count = posterior.sizes["chain"] * posterior.sizes["draw"]
        self.every = slice(None, None, -(-count // MAX_DRAWS))

        def scalar(name: str, fixed: float) -> Floats:
            draws = flat_draws(idata, name) if name in posterior else np.full(count, fixed)
            return draws[self.every, np.newaxis]

        self.sigma = scalar("sigma", 1)
        bounded = self.prior["kind"] == "horseshoe" and "sigma" not in posterior
        self.slab_scale: float = self.prior.get("slab_scale", SLAB_SCALE if bounded else np.inf)
        # The prior's typical v: the mean 2/λ² of the lasso's exponential, or the horseshoe's τ².
        if self.prior["kind"] == "lasso":
            self.typical = 2 / scalar("penalty", self.prior.get("penalty")) ** 2
        else:
            self.typical = scalar("tau", np.nan) ** 2

    def probabilities(self, edges: Floats, squares: float, beta: Floats | None = None) -> Floats:
        """Return the probability that κ lies in each bin, for a column with D = `squares`.

        This is the posterior given the draws `beta`, in the prior's units. Without them it is
        the prior, at the global scale that the fit learnt.
        """
        z = GRID - np.log(squares * self.typical)
        is_lasso = self.prior["kind"] == "lasso"
        log_density = z - np.exp(z) if is_lasso else -np.logaddexp(z / 2, -z / 2)
        if beta is not None:
            precision = self._precision(GRID, squares)
            signal = squares * (beta[self.every, np.newaxis] / self.sigma) ** 2
            log_density += (np.log(precision) - signal * precision) / 2
        mass = softmax(log_density, axis=1).mean(axis=0)
        precision = self._precision(GRID + STEP / 2, squares)  # at each cell's upper end in κ
        below = np.interp(edges[1:-1], precision / (1 + precision), np.cumsum(mass), left=0)
        return np.asarray(np.diff(below, prepend=0, append=1))

    def _precision(self, t: Floats, squares: float) -> Floats:
        """Return 1 / (D v), with the slab of a regularised horseshoe added."""
        return np.asarray(np.exp(-t) + 1 / (squares * self.slab_scale**2))
