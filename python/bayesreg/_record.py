"""Lay out what the core found, and all that prediction needs, as a result."""

import hashlib
from collections.abc import Mapping
from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bayesreg import _native, _result
from bayesreg._data.inputs import Inputs
from bayesreg._data.matrices import is_sparse
from bayesreg._families import find_family
from bayesreg.priors import Prior

ROW_VALUES = ("weights", "offset", "trials")
# The core's default for a horseshoe in a family without σ.
_SLAB_SCALE = 2.5


def record(
    found: _native.Fit,
    inputs: Inputs,
    prior: Prior,
    spec: Mapping[str, Any],
    options: Mapping[str, Any],
) -> _result.Result:
    """Return the result of a fit. The draws are not copied."""
    posterior: dict[str, NDArray[Any]] = {"beta": found.beta, **found.scalars}
    if found.included is not None:
        posterior["included"] = found.included
    terms = inputs.features.grouped_terms(getattr(prior, "groups", None))
    return _result.assemble(
        posterior,
        {"term": _result.feature_index(terms).to_numpy(), **_feature_stats(found, spec)},
        inputs.features.names,
        _settings(found, inputs, prior, spec, options),
        stored=found.stored if len(found.stored) < len(terms) else None,
        extra=_row_groups(inputs),
        attrs={} if inputs.classes is None else {"positive_class": str(inputs.classes[1])},
    )


def _feature_stats(found: _native.Fit, spec: Mapping[str, Any]) -> dict[str, NDArray[Any]]:
    averages = _pool_copies(found, spec)
    if found.prior_inclusion is not None:
        stats = {"pip": averages, "prior_pip": found.prior_inclusion}
    else:
        stats = {"shrinkage": averages}
    squares, scale = found.squares, np.ones_like(found.squares)
    if spec.get("unstandardized") is False:
        squares, scale = found.rows * ~found.constant * scale, np.sqrt(squares / found.rows)
    return stats | {"column_squares": squares, "column_scale": scale}


def _pool_copies(found: _native.Fit, spec: Mapping[str, Any]) -> NDArray[np.float64]:
    """Average over identical columns with the same prior, whose exact values are equal."""
    p = len(found.averages)
    slab = spec.get("slab", spec)
    if (found.first_copy == np.arange(p)).all() or len(slab.get("precision", ())) > p:
        return found.averages
    tied = [*spec.get("always", ()), *(j for group in spec.get("groups", ()) for j in group)]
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
    described = {"name": type(prior).__name__, **spec}
    if spec["kind"] == "horseshoe" and not find_family(options["family"]).has_sigma:
        described.setdefault("slab_scale", _SLAB_SCALE)
    settings = {
        **options,
        "prior": described,
        "n": found.rows,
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
    }
    if inputs.data.y is not None:
        count = len(inputs.data.y)
        settings["given_rows"] = count if inputs.kept is None else len(inputs.kept)
        settings["fingerprint"] = fingerprint(cast(Any, inputs.data.X)[probe(count)])
    return settings


def _row_groups(inputs: Inputs) -> dict[str, Any]:
    """Return y and the other values of each row. `obs` is the row's position in the user's data."""
    data = inputs.data
    if data.y is None:
        return {}
    obs = pd.RangeIndex(len(data.y)) if inputs.kept is None else np.flatnonzero(inputs.kept)
    constants = {role: getattr(data, role) for role in ROW_VALUES}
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


def probe(count: int, most: int = 32) -> NDArray[np.intp]:
    """Return a few evenly spread positions."""
    return np.linspace(0, count - 1, min(count, most)).astype(np.intp)


def fingerprint(rows: Any) -> str:
    """Digest some rows of a design, to recognise the rows of the fit without keeping them."""
    sample = rows[:, probe(rows.shape[1], 1024)]
    values = np.asarray(sample.toarray() if is_sparse(sample) else sample, dtype=np.float64)
    # Rounding hides the last digits, in which the transforms of two machines may differ.
    mantissa, exponent = np.frexp(values + 0.0)
    return hashlib.sha256(np.array([mantissa, exponent], dtype="<f4").tobytes()).hexdigest()
