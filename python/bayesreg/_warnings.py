"""The warnings that bayesreg raises, and the wording that its messages share."""

import inspect
import os
import warnings
from collections.abc import Iterable

_PACKAGE = os.path.dirname(__file__) + os.sep

DAMAGED = "The settings stored in this result are damaged."


class BayesregWarning(UserWarning):
    """The base of every warning that bayesreg raises."""


class ConvergenceWarning(BayesregWarning):
    """The chains fell short of R-hat < 1.01 or of an effective sample size of 400."""


class DataWarning(BayesregWarning):
    """The data hold something that changes how to read the fit, such as a constant column."""


def warn(message: str, category: type[BayesregWarning] = DataWarning) -> None:
    """Warn, pointing at the line that called into the package."""
    level, frame = 1, inspect.currentframe()
    while frame is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)


def listing(items: Iterable[object], limit: int = 8) -> str:
    """Quote the first few items for a message, and count the rest."""
    values = list(items)
    shown = ", ".join(quote(value) for value in values[:limit])
    return shown if len(values) <= limit else f"{shown} and {len(values) - limit:,} more"


def quote(value: object) -> str:
    """Show a name or a value as the user would type it."""
    return repr(str(value)) if isinstance(value, str) else str(value)
