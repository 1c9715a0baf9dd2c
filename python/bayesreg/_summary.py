"""The table that describes a fit."""

import numpy as np
import pandas as pd
import xarray as xr

from . import _native
from ._arguments import check_probability
from ._result import Result, group, settings
from ._terms import feature_stats


def summary(idata: Result, prob: float = 0.95) -> pd.DataFrame:
    """Summarise the posterior, with a row for each feature and then for each scalar.

    The columns are `mean`, `sd`, the highest-density interval of mass `prob` (`hdi_low`,
    `hdi_high`), bulk `ess` and `r_hat`, all defined as in ArviZ. `SpikeSlab` and `SSVS` add the
    inclusion probability `pip`, its Monte Carlo error `pip_mcse`, and `mean_if_included`; the
    other priors add `shrinkage`. A scalar that shares a feature's name is labelled like
    "weight (model)".
    """
    check_probability("prob", prob)
    stats = feature_stats(idata)
    posterior = group(idata, "posterior")
    features = [_describe_features(idata, stats, prob)] if "beta" in posterior else []
    scalars = [
        _describe(draws, pd.Index([f"{name} (model)" if name in stats.index else name]), prob)
        for name, draws in posterior.data_vars.items()
        if draws.dims == ("chain", "draw")
    ]
    return pd.concat([*features, *scalars]).rename_axis(None)


def _describe(draws: xr.DataArray, index: pd.Index, prob: float) -> pd.DataFrame:
    figures = _native.summarize(draws.to_numpy(), prob=prob)
    table = pd.DataFrame(figures._asdict(), index=index).rename(columns={"ess_bulk": "ess"})
    return table[["mean", "sd", "hdi_low", "hdi_high", "ess", "r_hat"]]


def _describe_features(idata: Result, stats: pd.DataFrame, prob: float) -> pd.DataFrame:
    beta = group(idata, "posterior")["beta"]
    count = beta.sizes["chain"] * beta.sizes["draw"]

    # A feature that is not stored is zero in every draw.
    features = _describe(beta, beta.indexes["feature"], prob).reindex(stats.index)
    zero = {"mean": 0.0, "sd": 0.0, "hdi_low": 0.0, "hdi_high": 0.0, "ess": float(count)}
    features.loc[~stats.index.isin(beta.indexes["feature"]), list(zero)] = list(zero.values())
    if "pip" in stats:
        features = features.join(_describe_inclusion(idata, stats["pip"], count))
    if "shrinkage" in stats:
        features["shrinkage"] = stats["shrinkage"]
    return features


def _describe_inclusion(idata: Result, pip: "pd.Series[float]", count: int) -> pd.DataFrame:
    posterior = group(idata, "posterior")
    stored = posterior.indexes["feature"]
    included = posterior["included"].to_numpy()
    total = np.sum(posterior["beta"].to_numpy(), axis=(0, 1), where=included.astype(bool))
    mean_if_included = pd.Series(total, stored) / included.sum(axis=(0, 1), dtype=np.int64)

    table = pd.DataFrame({"pip": pip, "pip_mcse": 0.0})
    if not settings(idata).get("exact"):
        # This is the error of the share of draws that hold the feature. Rao-Blackwellising
        # lowers the error of pip, by an amount that the draws cannot show, so it errs high.
        # Ranks change nothing in a two-valued quantity: its bulk ESS is that of its mean.
        ess = pd.Series(_native.summarize(included).ess_bulk, stored)
        variance = (pip * (1 - pip)).clip(lower=0)
        table["pip_mcse"] = np.sqrt(variance / ess.reindex(pip.index, fill_value=count))
    return table.assign(mean_if_included=mean_if_included)
