"""Which peers run on which case, and by which methods."""

from dataclasses import dataclass

from bench.environments import BAYESBRIDGE, BGLR, BOOM, PYMC, Environment
from bench.subject import Case


@dataclass(frozen=True)
class Peer:
    """One method of one package.

    `posterior` is "same", "nearest" (another prior) or "inexact" (the same prior, but a sampler
    known to miss it). A `timed` peer fixes its own warm-up and stops when its time is up.
    """

    name: str
    environment: Environment
    script: str
    method: str
    posterior: str
    timed: bool = False
    can_thin: bool = True


def boom(method: str, posterior: str = "inexact") -> Peer:
    """Return one of BoomSpikeSlab's methods."""
    return Peer("BoomSpikeSlab", BOOM, "boom.R", method, posterior, can_thin=False)


def _pymc(name: str, script: str, method: str, posterior: str = "same") -> Peer:
    return Peer(name, PYMC, f"{script}.py", method, posterior, timed=True)


def peers_for(case: Case, n: int, p: int) -> list[Peer]:
    """List every method worth trying on a case with n rows and p columns."""
    nutpie = _pymc("PyMC", "run_nutpie", "nutpie")
    solver = "cholesky" if n > p else "cg"
    bridge = Peer("bayesbridge", BAYESBRIDGE, "run_bayesbridge.py", solver, "nearest")
    match case.family, case.prior:
        case "gaussian", "spikeslab":
            # Its p × p matrices take Boom longer than the budget to set up on the widest data.
            methods = [boom("sweep"), boom("adaptive"), boom("oda", "nearest")]
            methods = methods[: 3 if p < 2_000 else 2 if p < 5_000 else 1]
            return [*methods, Peer("BGLR", BGLR, "bglr.R", "BayesC", "nearest")]
        case "gaussian", "horseshoe":
            return [nutpie, _pymc("NumPyro", "run_numpyro", "NUTS"), bridge]
        case "gaussian", "lasso":
            # On larger data NUTS spends the whole budget warming up, as the horseshoe's rows show.
            small = [nutpie] if n * p < 100_000 else []
            return [Peer("BGLR", BGLR, "bglr.R", "BL", "same"), bridge, *small]
        case "gaussian", "ssvs-diagonal":
            return [_pymc("PyMC", "run_pymc_ssvs", "NUTS and Gibbs")]
        case "bernoulli", "spikeslab":
            horseshoe = _pymc("PyMC", "run_nutpie", "nutpie, horseshoe", "nearest")
            return [boom("mixed", "same"), boom("augmentation", "same"), horseshoe]
        case "bernoulli", "horseshoe":
            return [nutpie, bridge]
    raise ValueError(f"no peers for {case}")
