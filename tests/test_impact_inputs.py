"""The tables, dates and periods that people bring to `causal_impact`."""

import datetime as dt

import numpy as np
import pandas as pd
import polars as pl
import pytest

import bayesreg as br

WEEK = np.array([10.0, 0, -3, 5, -20, 1, 7])
DAYS = pd.date_range("2024-01-01", periods=100)
PRE, POST = ("2024-01-01", "2024-03-10"), ("2024-03-11", "2024-04-09")


def simulate(index=DAYS, cycle=(0,)):
    rng, n = np.random.default_rng(0), len(index)
    x = rng.normal(size=n)
    y = 50 + x + np.resize(cycle, n) + 0.3 * rng.normal(size=n) + 2 * (np.arange(n) >= 70)
    return pd.DataFrame({"y": y, "x": x}, index=index)


def analyse(data, pre=PRE, post=POST, **options):
    return br.causal_impact(data, pre, post, **{"random_seed": 0, **options})


def assert_same(one, other):
    pd.testing.assert_frame_equal(one.summary(), other.summary())


@pytest.fixture(scope="module")
def plain():
    return analyse(simulate())


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data[::-1],
        lambda data: data.sample(frac=1, random_state=0),
        lambda data: data.tz_localize("America/New_York"),  # summer time starts on 10 March
        lambda data: data.set_axis(DAYS + pd.Timedelta(hours=9)),
        lambda data: data.to_period(),
        lambda data: data.set_axis(DAYS.strftime("%Y-%m-%d")),
        lambda data: data.set_axis(DAYS.date),
        lambda data: data.reset_index(),
        lambda data: pl.from_pandas(data.reset_index()),
        lambda data: data.astype("Float64"),
    ],
)
def test_the_form_of_the_table_does_not_matter(plain, change):
    data = change(simulate())
    assert_same(analyse(data), plain)
    assert data.equals(change(simulate()))


@pytest.mark.parametrize("zone", [None, "Asia/Tokyo"])
@pytest.mark.parametrize("form", [pd.Timestamp, np.datetime64, dt.date.fromisoformat, DAYS.get_loc])
def test_the_form_of_the_periods_does_not_matter(plain, form, zone):
    data = simulate().tz_localize(zone)
    assert_same(analyse(data, [*map(form, PRE)], [*map(form, POST)]), plain)


def test_periods_in_another_zone_are_the_same_instants(plain):
    data = simulate().tz_localize("Asia/Tokyo")
    times = data.index.tz_convert("UTC")
    assert_same(analyse(data, times[[0, 69]], times[[70, 99]]), plain)


def test_integer_labels_arrays_and_a_named_response(plain):
    data = simulate(pd.RangeIndex(1900, 2100, 2))
    assert_same(analyse(data, (1900, 2038), (2040, 2098)), plain)
    assert_same(analyse(data.to_numpy(), (0, 69), (70, 99)), plain)
    assert_same(analyse(simulate()[["x", "y"]], response="y"), plain)


def test_a_month_as_text_covers_the_whole_month():
    periods = analyse(simulate(), ("2024-01", "2024-02"), ("2024-03", "2024-03")).series["period"]
    assert periods.value_counts().to_dict() == {"pre": 60, "post": 31}


@pytest.mark.parametrize(
    ("index", "seasons"),
    [
        (DAYS, 7),
        (DAYS.tz_localize("America/New_York"), 7),
        (pd.RangeIndex(100), 7),
        (pd.bdate_range("2024-01-01", periods=100), 5),
        (pd.date_range("2024-01-07", periods=100, freq="W"), 4),
        (pd.date_range("2010-01-31", periods=100, freq="ME"), 12),
        (pd.date_range("2010-01-31", periods=100, freq="BME"), 12),
        (pd.period_range("1990Q1", periods=100, freq="Q"), 4),
        (pd.date_range("2024-03-09", periods=100, freq="h", tz="America/New_York"), 6),
        (pd.date_range("2024-03-01", periods=100, freq="6h").tz_localize("America/New_York"), 4),
        (pd.date_range("2024-01-01 09:00", periods=100, freq="bh"), 8),
    ],
)
def test_absent_times_are_missing_values_so_seasons_stay_aligned(index, seasons):
    data, holes = simulate(index, np.resize(WEEK, seasons)), index[[3, 20, 21, 45, 80]]
    periods = index[[0, 69]], index[[70, 99]]
    absent = analyse(data.drop(holes), *periods, seasons=seasons)
    data.loc[holes, "y"] = np.nan
    missing = analyse(data, *periods, seasons=seasons)
    assert_same(absent, missing)
    assert absent.summary().loc["average", "effect"] == pytest.approx(2, abs=0.3)
    assert absent.series["effect"].iloc[-20:].std() < 0.6
    assert missing.series["predicted"].notna().all()


def test_weekdays_alone_can_have_a_seven_day_season():
    data = simulate(cycle=WEEK)
    weekdays = data[DAYS.day_of_week < 5]
    data.loc[DAYS.day_of_week >= 5, "y"] = np.nan
    pre = PRE[0], "2024-03-08"
    assert_same(analyse(weekdays, pre, seasons=7), analyse(data, pre, seasons=7))


def test_level_and_season_advance_through_a_gap():
    data = simulate(cycle=WEEK)
    data["y"] += np.random.default_rng(1).normal(size=100).cumsum()
    late = ("2024-03-21", POST[1])
    whole, gapped = analyse(data, seasons=7), analyse(data, post=late, seasons=7)
    columns = ["predicted", "predicted_low", "predicted_high"]
    pd.testing.assert_frame_equal(gapped.series[columns], whole.series[columns])
    assert gapped.series["period"].value_counts()["gap"] == 10
    total = gapped.summary().loc["cumulative", "effect"]
    assert total == pytest.approx(whole.series["effect"][late[0] :].sum())
    assert_same(analyse(data.drop(DAYS[70:80]), post=late, seasons=7), gapped)


def test_a_constant_control_is_left_out_with_one_warning(plain):
    with pytest.warns(br.DataWarning, match="constant.*'ones'") as caught:
        impact = analyse(simulate().assign(ones=1.0)[["y", "ones", "x"]])
    assert len(caught) == 1
    assert_same(impact, plain)
    assert br.inclusion(impact.idata).round().to_dict() == {"ones": 0, "x": 1}


def spoil(column, value, rows=slice(5, 6)):
    data = simulate()
    data.iloc[rows, data.columns.get_loc(column)] = value
    return data


IRREGULAR = DAYS[0] + pd.to_timedelta(np.random.default_rng(0).exponential(1e5, 100).cumsum(), "s")
ROWS = {"pre": (0, 69), "post": (70, 99)}


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (pd.concat([simulate(), simulate()[4:5]]), {}, "repeats '2024-01-05'"),
        (simulate(), {"post": (PRE[1], POST[1])}, "must not overlap"),
        (simulate(), {"pre": POST, "post": PRE}, "must come first"),
        (simulate(), {"post": POST[::-1]}, "post_period is empty"),
        (simulate(), {"pre": ("2020-01-01", "2020-02-01")}, "pre_period is empty"),
        (simulate(), {"pre": "2024-01-01"}, "must be a pair"),
        (simulate(), {"pre": ("soon", PRE[1])}, "'soon'"),
        (simulate(), {"pre": (None, PRE[1])}, "None"),
        (simulate(), {"pre": (2023, 2024)}, "row's position"),
        (simulate(), {"pre": (pd.Timestamp(PRE[0], tz="UTC"), PRE[1])}, "not a time like"),
        (simulate(), {"pre": (0, 1)}, "needs at least 3"),
        (simulate(), {"seasons": 100}, "needs at least 102"),
        (simulate(), {"seasons": 1}, "seasons must be between"),
        (simulate(), {"seasons": 7.5}, "whole number"),
        (simulate(), {"priors": "R"}, "priors must be"),
        (simulate(), {"prob": 95}, "prob must"),
        (simulate(), {"draws": 3}, "too few"),
        (simulate(), {"draws": 2**30, "chains": 1000}, "memory"),
        (simulate(), {"response": "Y"}, "no column 'Y'"),
        (simulate().reset_index(drop=True), {}, "index holds integers"),
        (simulate(IRREGULAR), ROWS, "not evenly spaced"),
        (simulate(DAYS.strftime("%d/%m/%Y")), ROWS, "must hold dates or integers"),
        (
            simulate(DAYS.strftime("%Y%m%d").astype(int)),
            {"pre": (20240101, 20240310), "post": (20240311, 20240409)},
            "packed into integers",
        ),
        (simulate([*range(99), 10**12]), {**ROWS, "post": (70, 10**12)}, "limit is 1,000,000"),
        (simulate().assign(shop="a"), {}, "'shop' must be numeric"),
        (simulate().set_axis(["y", "y"], axis=1), {}, "'y'"),
        (simulate()[:0], {}, "no rows"),
        (spoil("x", np.nan), {}, "'x' is missing or infinite at 2024-01-06"),
        (spoil("y", np.inf), {}, "'y' is infinite at 2024-01-06"),
        (spoil("y", 1.1, slice(0, 70)), {}, "constant in the pre-period"),
        (spoil("y", np.nan, slice(70, 100)), {}, "post-period has no value"),
    ],
)
def test_bad_input_names_its_cause(data, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        analyse(data, **options)
