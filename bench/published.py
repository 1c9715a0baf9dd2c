"""Peers' ESS per second as measured once on another machine (one AMD EPYC core, AVX2).

Only runs that converged are listed. Peers that no package registry carries enter the tables from
here, scaled by BoomSpikeSlab's speed on this machine.
"""

BOOM = {"waves": 56_800, "diabetes64": 560, "growth": 1_150, "tall": 1_800, "wheat": 6.9}

UNPACKAGED: dict[str, dict[str, dict[str, float]]] = {
    "horseshoe": {
        "monomvn": {"waves": 7_900, "diabetes64": 80, "growth": 415},
        "bayeslm": {"waves": 1_450, "diabetes64": 280, "growth": 540, "tall": 45},
        "R bayesreg": {"waves": 370, "diabetes64": 34, "growth": 144},
    },
    "lasso": {"monomvn": {"waves": 22_000, "diabetes64": 740, "growth": 575, "tall": 6.7}},
}
APPROXIMATE_PRIOR = {"bayeslm"}

_PACKAGED: dict[str, dict[str, dict[str, float]]] = {
    "spikeslab": {"BoomSpikeSlab": BOOM, "BGLR": {"wheat": 39, "wide": 25}},
    "lasso": {"BGLR": {"wheat": 6}},
    "ssvs": {"PyMC": {"waves": 10.5}},
}


def fastest(prior: str, workload: str) -> tuple[float, str] | None:
    """Return the best of these figures for a case, unscaled, and the peer's name."""
    peers = _PACKAGED.get(prior, {}) | UNPACKAGED.get(prior, {})
    rates = [(row[workload], name) for name, row in peers.items() if workload in row]
    return max(rates, default=None)
