"""Read an index as time: find the rows of a period, and the regular grid that the rows lie on."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bayesreg._warnings import listing, quote

Steps: TypeAlias = NDArray[np.int64]

MAX_STEPS = 1_000_000
# Rows that are typically more grid steps apart than this are not on a grid.
_SPARSEST = 10
_USE_POSITIONS = "If the rows are evenly spaced in effect, use data.reset_index(drop=True)."


def read_times(index: pd.Index) -> pd.Index:
    """Return an index as dates, periods or integers, each of which is there once."""
    if isinstance(index, pd.MultiIndex):
        raise TypeError("data has a MultiIndex. Give it one row for each time, indexed by time.")
    if index.hasnans:
        raise ValueError(f"Row {index.isna().argmax()} has no time in the index. Drop that row.")
    if not isinstance(index, pd.DatetimeIndex | pd.PeriodIndex) and index.dtype != np.int64:
        index = _convert(index)
    if index.has_duplicates:
        repeated = listing(map(label, index[index.duplicated()].unique()), 3)
        raise ValueError(f"The index repeats {repeated}. Aggregate to one row for each time.")
    return index


def _convert(index: pd.Index) -> pd.Index:
    if index.inferred_type in ("integer", "floating") and np.all(index.to_numpy() % 1 == 0):
        return index.astype(np.int64)
    try:
        if index.inferred_type in ("string", "date", "datetime", "datetime64", "categorical"):
            return pd.DatetimeIndex(pd.to_datetime(index.astype(object), format="ISO8601"))
    except (ValueError, TypeError):
        pass
    raise ValueError(
        f"The index must hold dates or integers, not values such as {listing(index[:2])}. "
        f"Convert dates with pandas.to_datetime and their format. {_USE_POSITIONS}"
    )


def label(time: Any) -> str:
    """Write a time as briefly as it allows."""
    if isinstance(time, pd.Timestamp) and time.time() == pd.Timestamp(0).time():
        return str(time.date())
    return str(time)


def period_rows(name: str, period: Any, times: pd.Index) -> range:
    """Return the rows of sorted `times` in a period. Among dates, integers count rows."""
    if isinstance(period, str) or not hasattr(period, "__len__") or len(period) != 2:
        raise TypeError(f"{name} must be a pair (first, last), not {period!r}.")
    first, last = period
    rows = range(_edge(name, first, times, "left"), _edge(name, last, times, "right"))
    if not rows:
        raise ValueError(
            f"{name} is empty: no row lies from {quote(first)} to {quote(last)}. "
            f"The data run from {label(times[0])} to {label(times[-1])}."
        )
    return rows


def _edge(name: str, time: Any, times: pd.Index, side: Any) -> int:
    is_integer = isinstance(time, int | np.integer) and not isinstance(time, bool)
    if not isinstance(times, pd.DatetimeIndex | pd.PeriodIndex):
        if not is_integer:
            raise TypeError(
                f"{name} holds {time!r}, but the index holds integers. "
                "Give integers, or make the dates the index."
            )
        return int(times.searchsorted(time, side))
    if is_integer:
        if not 0 <= time < len(times):
            raise ValueError(
                f"{name} holds {time}. With dates in the index an integer is a row's position, "
                f"from 0 to {len(times) - 1}. Write a year or a date as text."
            )
        return int(time) + int(side == "right")
    try:
        bound = _comparable(time, times)
        return int(times.slice_locs(bound, bound)[side == "right"])
    except (TypeError, ValueError, KeyError) as error:
        raise ValueError(
            f"{name} holds {time!r}, which is not a time like the index's {times[0]}."
        ) from error


def _comparable(time: Any, times: pd.Index) -> Any:
    """Put a time in the index's zone. Text is kept, so that "2024-03" covers all of March."""
    if isinstance(time, float) or pd.isna(time):
        raise TypeError("not a time")
    if isinstance(time, pd.Period) and isinstance(times, pd.PeriodIndex):
        return time
    if isinstance(time, str | pd.Period) or not hasattr(time, "hour"):
        time = str(time)
    stamp, zone = pd.Timestamp(time), getattr(times, "tz", None)
    if pd.isna(stamp):
        raise ValueError("not a time")
    if stamp.tz is not None:
        return stamp
    return time if isinstance(time, str) else stamp.tz_localize(zone)


def grid_steps(times: pd.Index, seasons: int | None) -> Steps:
    """Return each sorted time's place on the coarsest regular grid that holds them all."""
    grids = []
    for ticks in _clocks(times, seasons):
        if (gaps := np.diff(ticks)).min() > 0:
            grids.append((ticks - ticks[0]) // np.gcd.reduce(gaps))
            if grids[-1][-1] == len(times) - 1:
                break
    steps: Steps = min(grids, key=lambda grid: grid[-1])
    if steps[-1] >= len(times) and np.median(np.diff(steps)) > _SPARSEST:
        raise ValueError(
            f"The times in the index, such as {listing(map(label, times[:3]))}, are not evenly "
            f"spaced. Resample the data to a regular frequency. {_USE_POSITIONS}"
        )
    if steps[-1] >= MAX_STEPS:
        raise ValueError(
            f"The periods span {steps[-1] + 1:,} time steps, and the limit is {MAX_STEPS:,}. "
            "Aggregate the data to a coarser frequency."
        )
    return steps


def _clocks(times: pd.Index, seasons: int | None) -> Iterator[Steps]:
    """Yield the times as whole ticks of each clock that they may follow."""
    if isinstance(times, pd.PeriodIndex):
        times = times.to_timestamp()
    if not isinstance(times, pd.DatetimeIndex):
        numbers = times.to_numpy(np.int64)
        _refuse_packed_dates(numbers)
        yield numbers
        return
    yield (times.tz_convert(None) if times.tz else times).to_numpy().view(np.int64)
    wall = times.tz_localize(None).to_numpy()
    days = wall.astype("M8[D]")
    yield wall.view(np.int64)
    yield days.view(np.int64)
    yield (days.view(np.int64) + 3) // 7  # weeks from Monday
    yield wall.astype("M8[M]").view(np.int64)

    # Opening hours: only the weekdays and times of day that ever occur count, unless the
    # seasons asked for are those of the calendar.
    weekdays = np.isin(np.arange(7), times.day_of_week) | (days[-1] - days[0] < np.timedelta64(14))
    hours, hour = np.unique(wall - days, return_inverse=True)
    if seasons in (None, len(hours), len(hours) * weekdays.sum()):
        yield np.busday_count(days[0], days, weekmask=weekdays.tolist()) * len(hours) + hour


def _refuse_packed_dates(numbers: Steps) -> None:
    """Refuse 20240131 and 202401, whose jumps would be read as missing rows."""
    for year_unit in (100, 10_000):
        years, last_part = numbers // year_unit, numbers % 100
        in_range = 1900 <= years[0] <= years[-1] <= 2100 and last_part.min() >= 1
        if in_range and last_part.max() <= 53 and numbers[0] // 100 != numbers[-1] // 100:
            raise ValueError(
                f"The index holds dates packed into integers, such as {numbers[0]}. "
                f"Convert them with pandas.to_datetime and their format. {_USE_POSITIONS}"
            )
