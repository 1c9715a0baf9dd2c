"""Pictures of a fit. Each function draws on `ax`, or on a new figure, and returns the axes."""

from ._coefficients import plot_coefficients
from ._conditional import plot_conditional
from ._inclusion import plot_inclusion
from ._models import plot_models
from ._predictive import plot_predictive
from ._shrinkage import plot_shrinkage

__all__ = [
    "plot_coefficients",
    "plot_conditional",
    "plot_inclusion",
    "plot_models",
    "plot_predictive",
    "plot_shrinkage",
]
