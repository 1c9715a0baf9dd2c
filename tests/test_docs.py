"""The code in the README, the manual and the examples runs."""

import re
import runpy
from pathlib import Path

import matplotlib
import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PYTHON_BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
OUTPUT_BLOCK = re.compile(r"\s*```text\n(.*?)^```", re.MULTILINE | re.DOTALL)
NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?")


def assert_prints(printed, shown):
    """Words must be equal. Numbers may differ by Monte Carlo error, since the draws of one seed
    differ between processors: by a tenth of the largest number on their line."""
    assert NUMBER.sub("#", printed).split() == NUMBER.sub("#", shown).split()
    for lines in zip(printed.strip().splitlines(), shown.strip().splitlines(), strict=True):
        found, expected = ([float(n) for n in NUMBER.findall(line)] for line in lines)
        assert found == pytest.approx(expected, abs=max(map(abs, expected), default=0) / 10)


@pytest.mark.filterwarnings("error::bayesreg.ConvergenceWarning")
@pytest.mark.filterwarnings("ignore:.*non-interactive")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if page.exists()], ids=lambda page: page.name
)
def test_page_runs_as_it_shows_and_its_links_resolve(page, tmp_path, monkeypatch, capsys):
    matplotlib.use("agg")
    monkeypatch.chdir(tmp_path)
    text = page.read_text(encoding="utf-8")
    namespace = {"__name__": "__main__"}
    for block in PYTHON_BLOCK.finditer(text):
        padding = "\n" * text.count("\n", 0, block.start(1))  # so tracebacks give the page's lines
        exec(compile(padding + block[1], str(page), "exec"), namespace)
        printed = capsys.readouterr().out
        if shown := OUTPUT_BLOCK.match(text, block.end()):
            assert_prints(printed, shown[1])

    links = re.findall(r"\]\((?!https?:)([^)#\s]+)[^)]*\)", PYTHON_BLOCK.sub("", text))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_reference_covers_every_public_name():
    import bayesreg

    reference = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert [name for name in bayesreg.__all__ if not re.search(rf"\b{name}\b", reference)] == []


def test_demo_reports_every_prior(capsys):
    runpy.run_path(str(ROOT / "examples" / "demo.py"), run_name="__main__")
    reported = re.findall(r"^(\w+): .* ESS per second", capsys.readouterr().out, re.MULTILINE)
    assert reported == ["Normal", "SpikeSlab", "SSVS", "Lasso", "Horseshoe"]
