"""What `causal_impact` finds, and how its result states it."""

import json

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bayesreg as br
from bench.impact_calibration import SCENARIOS, rates

PRE, POST = (0, 69), (70, 99)
ENDS = ["effect", "effect_low", "effect_high"]


def simulate(effect=3.0, level=50.0, controls=2):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(100, controls))
    y = level + 2 * x[:, :1].sum(axis=1) + rng.normal(size=100) + effect * (np.arange(100) >= 70)
    return pd.DataFrame({"y": y, **{f"x{j}": x[:, j] for j in range(controls)}})


def analyse(data, pre=PRE, post=POST, **options):
    return br.causal_impact(data, pre, post, **{"random_seed": 0, **options})


@pytest.fixture(scope="module")
def impact():
    return analyse(simulate())


@pytest.mark.parametrize("case", range(5))
def test_r_priors_give_r_answers(shared, case):
    case = json.loads((shared / "reference.json").read_text())["r_causalimpact"][case]
    data = pd.read_csv(shared / "data" / case["data"])
    if "pre_rows" in case:
        periods = (0, case["pre_rows"] - 1), (case["pre_rows"], len(data) - 1)
    else:
        data, periods = data.set_index("DATE"), (case["pre_period"], case["post_period"])
    impact = analyse(data, *periods, seasons=case.get("seasons"), priors="causalimpact", draws=5000)
    low, high = case["interval"]
    expected = pytest.approx([case["average_effect"], low, high], abs=0.1 * (high - low))
    assert impact.summary().loc["average", ENDS].tolist() == expected


@pytest.mark.parametrize("name", list(SCENARIOS)[:5])
def test_false_alarms_are_rare_and_effects_are_found(name):
    runs = 60
    alarms, power = rates(name, "calibrated", runs, seed=0, draws=400)
    assert alarms * runs <= stats.binom.ppf(0.999, runs, 0.08)
    assert power > 0.5


def test_p_values_are_uniform_with_no_effect():
    """Rare alarms alone would also be the mark of intervals that are too wide."""
    rng = np.random.default_rng(0)
    series = (SCENARIOS[name].simulate(rng) for name in ["Stable level", "Drifting level"] * 100)
    p = [analyse(data, (0, 99), (100, 129), random_seed=rng).p_value for data in series]
    assert stats.kstest(p, "uniform").pvalue > 0.001


def test_summary_series_and_draws_agree(impact):
    table, series, data = impact.summary(), impact.series, simulate()
    assert table.index.tolist() == ["average", "cumulative"]
    relative = ["relative", "relative_low", "relative_high"]
    assert table.columns.tolist() == ["actual", "predicted", *ENDS, *relative]
    average, total = table.loc["average"], table.loc["cumulative"]
    assert average["effect_low"] < 3 < average["effect_high"] < average["effect_low"] + 1.5
    assert total["actual"] == pytest.approx(data["y"][70:].sum())
    assert total["predicted"] == pytest.approx(series["predicted"][70:].sum())
    assert total["relative"] == pytest.approx(total["effect"] / total["predicted"])
    np.testing.assert_allclose(total[ENDS], 30 * average[ENDS])
    running = series[["cumulative", "cumulative_low", "cumulative_high"]]
    np.testing.assert_allclose(running.iloc[-1], total[ENDS])
    np.testing.assert_allclose(running["cumulative"][70:], series["effect"][70:].cumsum())
    assert (running[:70] == 0).all(axis=None)
    assert impact.idata.posterior["average_effect"].mean() == pytest.approx(average["effect"])


def test_the_band_holds_the_series_without_its_effect():
    data = simulate(effect=0)
    series = analyse(data, prob=0.8).series
    width = series["predicted_high"] - series["predicted_low"]
    np.testing.assert_allclose(width, 2 * stats.norm.ppf(0.9), rtol=0.25)
    np.testing.assert_allclose(series["predicted"], 50 + 2 * data["x0"], atol=0.7)


def test_interval_p_value_and_report_never_disagree():
    data, verdicts = simulate(effect=0), set()
    edge = analyse(data).summary().loc["average", ["effect_low", "effect_high"]]
    for shift in np.add.outer(-edge.to_numpy(), [-0.1, -1e-4, -1e-9, 1e-9, 1e-4, 0.1]).ravel():
        impact = analyse(data.assign(y=data["y"] + shift * (data.index >= 70)))
        row, report = impact.summary().loc["average"], " ".join(impact.report().split())
        found = row["effect_low"] > 0 or row["effect_high"] < 0
        assert (impact.p_value < 0.05) == found
        assert (row["relative_low"] > 0 or row["relative_high"] < 0) == found
        assert ("is not statistically significant" not in report) == found
        assert (float(report.split("(p = ")[1].split(")")[0]) < 0.05) == found
        assert ("was higher" in report) == (row["effect_low"] > 0)
        verdicts.add(found)
    assert verdicts == {True, False}


@pytest.mark.parametrize("effect", [-3, 3])
def test_a_negative_baseline_keeps_the_sign_of_the_effect(effect):
    row = analyse(simulate(effect, level=-50)).summary().loc["average"]
    assert row["relative_low"] < effect / 50 < row["relative_high"]
    assert np.sign(row["relative_low"]) == np.sign(row["relative_high"]) == np.sign(effect)


def test_a_baseline_near_zero_withholds_the_relative_effect():
    impact = analyse(simulate(level=0, controls=0))
    assert impact.summary().filter(like="relative").isna().all(axis=None)
    assert "too close to zero" in " ".join(impact.report().split())


def test_one_control_is_found_among_500():
    impact = analyse(simulate(controls=500))
    assert br.select(impact.idata) == ["x0"]
    assert impact.summary().loc["average", "effect"] == pytest.approx(3, abs=0.7)


@pytest.mark.parametrize("seasons", [None, 7])
def test_a_perfect_fit_with_identical_controls_is_finite_and_sharp(seasons):
    x = simulate()["x0"]
    data = pd.DataFrame({"y": 2 * x + (x.index >= 70), "a": x, "b": x})
    impact = analyse(data, seasons=seasons)
    np.testing.assert_allclose(impact.summary().loc["average", ENDS], 1, atol=1e-3)


@pytest.mark.parametrize(("factor", "shift"), [(1e9, 0), (1e-9, 0), (1, 1e9)])
def test_units_change_nothing_else(impact, factor, shift):
    table = analyse(factor * simulate() + shift).summary()
    np.testing.assert_allclose(table[ENDS] / factor, impact.summary()[ENDS], rtol=0.03)


def test_the_post_period_does_not_reach_the_prediction(impact):
    pd.testing.assert_series_equal(
        analyse(simulate(effect=-40)).series["predicted"], impact.series["predicted"]
    )


@pytest.mark.arviz
def test_the_draws_work_with_the_tools_of_a_fit(impact, tmp_path):
    import arviz as az

    assert br.inclusion(impact.idata).round().to_dict() == {"x0": 1, "x1": 0}
    assert br.summary(impact.idata).loc["x0", "mean"] == pytest.approx(2, abs=0.3)
    assert br.top_models(impact.idata)["features"].iloc[0] == ("x0",)
    for plot in (br.plot_inclusion, br.plot_coefficients, br.plot_models):
        assert plot(impact.idata).has_data()
    plt.close("all")
    with pytest.raises(ValueError, match="of a causal impact"):
        br.predict(impact.idata, simulate())
    impact.idata.to_netcdf(tmp_path / "impact.nc")
    assert br.select(az.from_netcdf(tmp_path / "impact.nc")) == ["x0"]
    assert "sigma_level" in br.summary(analyse(simulate(controls=0)).idata).index


def test_the_plot_has_three_panels_and_shows_names_as_text():
    data = simulate().rename(columns={"y": r"$\price$"})
    data.index = pd.date_range("2024-01-01", periods=100, tz="Asia/Tokyo")
    impact = analyse(data)
    figure = impact.plot()
    figure.canvas.draw()
    assert r"$\price$" in figure.axes[0].get_title(loc="left")
    assert figure.axes[0].lines[-1].get_ydata().tolist() == data.iloc[:, 0].tolist()
    assert figure.axes[1].lines[-1].get_ydata().tolist() == impact.series["effect"].tolist()
    assert figure.axes[2].lines[-1].get_ydata()[-1] == impact.series["cumulative"].iloc[-1]
    plt.close(figure)


def test_placebos_stay_in_the_pre_period_and_expose_a_broken_model(impact):
    placebo = impact.placebo(8)
    assert len(placebo.runs) == 8
    assert placebo.runs["end"].max() == 69
    assert placebo.false_alarm_rate <= 0.25
    assert f"{placebo.runs['false_alarm'].sum()} of 8" in repr(placebo)
    broken = simulate()
    broken.loc[58:, "y"] += 8
    assert analyse(broken).placebo(8).runs["false_alarm"].iloc[-1]
    with pytest.raises(ValueError, match="no room for a placebo"):
        impact.placebo(horizon=60)
