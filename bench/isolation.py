"""Run a function in a fresh process, under a time limit."""

import multiprocessing
import warnings
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, TypeVar

T = TypeVar("T")

# The server imports these once and never loads the Go library, so each child starts clean.
_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(["arviz", "bayesreg", "bench.sections"])


class MeasurementError(Exception):
    """A measurement crashed or ran out of time."""


def isolated(function: Callable[..., T], *arguments: object, limit: float) -> T:
    """Return `function(*arguments)`, computed in a new process within `limit` seconds."""
    receiver, sender = _context.Pipe(duplex=False)
    process = _context.Process(target=_serve, args=(sender, function, arguments), daemon=True)
    process.start()
    sender.close()
    try:
        if not receiver.poll(limit):
            raise MeasurementError(f"over {limit:.0f} s")
        return receiver.recv()
    except EOFError:
        raise MeasurementError("crashed") from None
    finally:
        process.kill()
        process.join()


def _serve(sender: Connection, function: Callable[..., Any], arguments: tuple[object, ...]) -> None:
    import bayesreg as br

    # Convergence is judged from the draws. A first fit finishes the lazy imports.
    warnings.simplefilter("ignore", br.BayesregWarning)
    br.fit([[0.0], [1.0], [2.0], [4.0]], [0.0, 2.0, 1.0, 3.0], chains=1, progressbar=False)
    sender.send(function(*arguments))
