"""Present Polars and Arrow data to pandas, through narwhals, copying only what must be."""

from typing import Any

import numpy as np
import pandas as pd

from bayesreg import _native


def as_pandas(data: Any) -> pd.DataFrame | None:
    """Return a frame of another library as one of pandas, or None for anything else."""
    import narwhals as nw

    frame = nw.from_native(data, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, nw.DataFrame):
        return None
    # pandas leaves its index in Arrow tables and Parquet files as columns with these names.
    frame = frame.drop([name for name in frame.columns if name.startswith("__index_level_")])
    all_floats = frame.columns and all(dtype == nw.Float64 for dtype in frame.schema.values())
    # pandas is slow with a block for each of many short columns, so those become one.
    if all_floats and len(frame) < _native.Frame.LONG_ROWS:
        return pd.DataFrame(frame.to_numpy(), columns=frame.columns, copy=False)
    return pd.DataFrame({s.name: values(s) for s in frame.iter_columns()}, copy=False)


def values(series: Any) -> Any:
    """Return a narwhals series as something that pandas takes for a column."""
    import narwhals as nw

    if series.dtype == nw.Enum:
        return _categorical(series).set_categories(series.dtype.categories)
    if series.dtype == nw.Categorical:
        return _categorical(series)
    if series.dtype == nw.String and 10 * series.head(1000).n_unique() < min(len(series), 1000):
        coded = _categorical(series)  # text that repeats is quicker to carry over as codes
        return pd.array(coded.categories, dtype="string").take(coded.codes, allow_fill=True)
    if series.dtype.is_nested():
        return pd.Series(series.to_list(), dtype=object)
    return series.to_numpy()


def _categorical(series: Any) -> Any:
    """Code by the sorted values in the series' own library, with no Python object for each row."""
    import narwhals as nw

    if series.null_count() == len(series):
        return pd.Categorical([None] * len(series))
    if series.implementation.is_pyarrow():
        # Arrow's own to_numpy gives the nulls of a dictionary one of its values.
        coded = series.to_native().dictionary_encode().combine_chunks()
        levels, codes = coded.dictionary.to_pylist(), coded.indices.cast("int32").fill_null(-1)
        return pd.Categorical(levels).take(codes.to_numpy(), allow_fill=True)
    if series.implementation.is_polars() and series.dtype != nw.String and not series.null_count():
        return _recoded(series.to_native())
    levels = pd.Categorical(series.unique().drop_nulls().to_list())
    codes = series.replace_strict(list(levels), levels.codes.tolist(), return_dtype=nw.Int32)
    return pd.Categorical.from_codes(codes.fill_null(-1).to_numpy(), levels.categories)


def _recoded(series: Any) -> Any:
    """Translate Polars' own codes, by the levels of the first rows if those are all of them."""
    own = series.to_physical().to_numpy()
    for sample in (series.head(1000), series):
        distinct = sample.unique()
        levels = pd.Categorical(distinct.to_list())
        lookup = np.full(int(own.max()) + 1, -1, levels.codes.dtype)
        lookup[distinct.to_physical().to_numpy()] = levels.codes
        if (codes := lookup.take(own)).min() >= 0:
            break
    return pd.Categorical.from_codes(codes, levels.categories)
