"""The Go core, as typed functions on arrays. Only this package knows of pointers."""

from ._abi import ffi
from .calls import call, encode, kernel_path
from .data import Data, Matrix, MomentArrays, pointer
from .diagnostics import Summary, summarize
from .errors import NotFiniteError, TooLargeError
from .frame import Frame
from .memory import available_memory, require_memory
from .moments import accumulate
from .regression import Fit, Offender, Verdict, fit, lasso_path
from .varying import Term

__all__ = [
    "Data",
    "Fit",
    "Frame",
    "Matrix",
    "MomentArrays",
    "NotFiniteError",
    "Offender",
    "Summary",
    "Term",
    "TooLargeError",
    "Verdict",
    "accumulate",
    "available_memory",
    "call",
    "encode",
    "ffi",
    "fit",
    "kernel_path",
    "lasso_path",
    "pointer",
    "require_memory",
    "summarize",
]
