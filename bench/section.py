"""A section of the benchmark: independent jobs, their saved rows, and the text made of them."""

import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench import workloads
from bench.isolation import MeasurementError

RESULTS = Path(__file__).resolve().parent / ".results"

Row = dict[str, Any]
Jobs = dict[str, Callable[[], Row]]


@dataclass(frozen=True)
class Options:
    """What to run, and for how long. `seconds` is the budget of one run of a peer."""

    seconds: float
    filters: tuple[list[str], ...]
    processes: int

    def selects(self, key: str) -> bool:
        """Tell whether a job's key, such as "lasso/wheat", passes every filter."""
        parts = set(key.split("/"))
        wanted = all(not names or parts.intersection(names) for names in self.filters)
        return wanted and all(map(workloads.available, parts))


@dataclass(frozen=True)
class Section:
    """Jobs by key, and how to write up their rows. A job holds both sides of any ratio.

    Jobs that measure CPU time run side by side; those that measure wall time run alone.
    """

    name: str
    jobs: Callable[[Options], Jobs]
    render: Callable[[dict[str, Row]], str]
    wall_clock: bool = False

    def saved(self) -> dict[str, Row]:
        """Return the latest row of every job that has run."""
        path = RESULTS / f"{self.name}.json"
        return json.loads(path.read_text()) if path.exists() else {}

    def run(self, options: Options) -> None:
        """Run the selected jobs, saving each row as it arrives."""
        RESULTS.mkdir(exist_ok=True)
        jobs, rows = self.jobs(options), self.saved()
        # Sections list their small cases first; starting from the end keeps both cores busy.
        keys = [key for key in reversed(jobs) if options.selects(key)]
        pool = ThreadPoolExecutor(1 if self.wall_clock else options.processes)
        try:
            futures = {pool.submit(attempt, jobs[key]): key for key in keys}
            for future in as_completed(futures):
                key = futures[future]
                rows[key] = future.result()
                ordered = {key: rows[key] for key in jobs if key in rows}
                (RESULTS / f"{self.name}.json").write_text(json.dumps(ordered, indent=1))
                print(f"{self.name}: {key}: {rows[key].get('failed', 'done')}", flush=True)
        finally:
            pool.shutdown(cancel_futures=True)


def attempt(job: Callable[[], Row]) -> Row:
    """Return a job's row, or a row that says why there is none."""
    try:
        return job()
    except MeasurementError as error:
        return {"failed": str(error)}
