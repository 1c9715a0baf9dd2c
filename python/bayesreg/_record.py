"""Lay out what the core found, and all that prediction needs, as a result."""

from collections.abc import Hashable, Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from bayesreg import _native, _result
from bayesreg._correlations import correlation_groups
from bayesreg._data.inputs import Inputs
from bayesreg._fingerprint import fingerprint
from bayesreg.priors import Prior

ROW_VALUES = ("weights", "offset", "trials")
Terms: TypeAlias = list[dict[str, list[int]]]


def record(
    found: _native.Fit,
    inputs: Inputs,
    prior: Prior,
    spec: Mapping[str, Any],
    options: Mapping[str, Any],
) -> _result.Result:
    """Return the result of a fit. The draws are not copied."""
    names, terms = (
        inputs.features.names,
        inputs.features.grouped_terms(getattr(prior, "groups", None)),
    )
    by_feature = {"beta": found.beta, "included": found.included} if names else {}
    posterior = {name: draws for name, draws in by_feature.items() if draws is not None}
    stats = {
        "term": _result.feature_index(terms).to_numpy(),
        **_feature_stats(found, spec, inputs.features.structure()),
    }
    extra = _row_groups(inputs)
    if "pip" in stats:
        extra |= correlation_groups(inputs.data, stats["pip"]) | _model_groups(found, names)
    return _result.assemble(
        posterior | found.scalars,
        stats,
        names,
        _settings(found, inputs, prior, spec, options),
        stored=found.stored if len(found.stored) < len(names) else None,
        extra=extra,
        attrs={} if inputs.classes is None else {"positive_class": str(inputs.classes[1])},
        varying=_varying(found, inputs) if inputs.groups else None,
    )


def _varying(found: _native.Fit, inputs: Inputs) -> xr.Dataset:
    variables, indexes = {}, {}  # type: dict[str, Any], dict[str, pd.Index]
    for term, levels, _ in inputs.groups:
        dim, index = _result.level_dim(term.factor), _result.feature_index(levels)
        if not indexes.setdefault(dim, index).equals(index):
            raise ValueError(
                f"Two terms give {term.factor!r} different levels. Copy the column for one."
            )
        for name in term.variables():
            variables[name] = (
                ("chain", "draw", dim)[: found.varying[name].ndim],
                found.varying[name],
            )
    return _result.dataset(variables, indexes)


def _feature_stats(
    found: _native.Fit, spec: Mapping[str, Any], terms: Terms
) -> dict[str, NDArray[Any]]:
    averages = _pool_copies(found, spec, terms)
    if found.prior_inclusion is not None:
        stats = {"pip": averages, "prior_pip": found.prior_inclusion}
    else:
        stats = {"shrinkage": averages}
    squares, scale = found.squares, np.ones_like(found.squares)
    if spec.get("unstandardized") is False:
        squares, scale = found.rows * ~found.constant * scale, np.sqrt(squares / found.rows)
    return stats | {"column_squares": squares, "column_scale": scale}


def _pool_copies(found: _native.Fit, spec: Mapping[str, Any], terms: Terms) -> NDArray[np.float64]:
    """Average over identical columns with the same prior, whose exact values are equal."""
    p = len(found.averages)
    slab = spec.get("slab", spec)
    if (found.first_copy == np.arange(p)).all() or len(slab.get("precision", ())) > p:
        return found.averages
    groups = [*spec.get("groups", ()), *(term["columns"] for term in terms)]
    tied = [*spec.get("always", ()), *(j for group in groups for j in group)]
    own = np.full(p, -1)
    own[tied] = tied
    traits = [found.first_copy, own, spec.get("inclusion", 0), slab.get("mean", 0)]
    table = np.column_stack([np.broadcast_to(t, p) for t in [*traits, slab.get("precision", 0)]])
    pool = np.unique(table, axis=0, return_inverse=True)[1].ravel()
    return np.asarray((np.bincount(pool, found.averages) / np.bincount(pool))[pool])


def _settings(
    found: _native.Fit,
    inputs: Inputs,
    prior: Prior,
    spec: Mapping[str, Any],
    options: Mapping[str, Any],
) -> dict[str, Any]:
    settings = {
        **options,
        "prior": {"name": type(prior).__name__, **spec},
        "terms": inputs.features.structure(),
        "n": found.rows,
        "p": len(inputs.features.names),
        "stored": len(found.stored),
        "intercept": inputs.intercept,
        "algorithm": found.algorithm,
        "exact": found.independent,
        "tune": found.tune,
        "thin": found.thin,
        "converged": found.verdict.converged,
        "encoding": inputs.encoding.to_json(),
        "response": inputs.response,
        "response_columns": inputs.response_columns,
        "classes": inputs.classes,
        "row_values": inputs.sources,
        "varying": [groups.settings for groups in inputs.groups],
    }
    if inputs.data.y is not None:
        settings["fitted_rows"] = count = len(inputs.data.y)
        settings["given_rows"] = count if inputs.kept is None else len(inputs.kept)
        settings["fingerprint"] = fingerprint(inputs.data.X)
    return settings


def _model_groups(found: _native.Fit, names: list[Hashable]) -> dict[str, xr.Dataset]:
    """Return the most probable models, if they were enumerated."""
    if not found.models.size:
        return {}
    variables: dict[str, Any] = {
        "included": (("model", "feature"), found.models.view(np.int8)),
        "probability": (("model",), found.model_probability),
    }
    return {"models": _result.dataset(variables, {"feature": _result.feature_index(names)})}


def _row_groups(inputs: Inputs) -> dict[str, xr.Dataset]:
    """Return y and the other values of each row. `obs` is the row's position in the user's data."""
    data = inputs.data
    if data.y is None:
        return {}
    obs = pd.RangeIndex(len(data.y)) if inputs.kept is None else np.flatnonzero(inputs.kept)
    constants = {role: getattr(data, role) for role in ROW_VALUES}
    for key, labels in inputs.labels.items():
        constants[key] = _result.feature_index(labels.levels).to_numpy()[labels.codes]
    groups = {
        "observed_data": {"y": data.y},
        "constant_data": {role: values for role, values in constants.items() if values is not None},
    }
    return {
        name: _result.dataset(
            {key: (("obs",), values.copy()) for key, values in arrays.items()},
            {"obs": pd.Index(obs)},
        )
        for name, arrays in groups.items()
        if arrays
    }
