"""The code in the README, the manual and the examples runs."""

import re
import runpy
from pathlib import Path

import matplotlib
import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PYTHON_BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.filterwarnings("error::bayesreg.ConvergenceWarning")
@pytest.mark.filterwarnings("ignore:.*non-interactive")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if page.exists()], ids=lambda page: page.name
)
def test_page_runs_and_its_links_resolve(page, tmp_path, monkeypatch):
    matplotlib.use("agg")
    monkeypatch.chdir(tmp_path)
    text = page.read_text(encoding="utf-8")
    namespace = {"__name__": "__main__"}
    for block in PYTHON_BLOCK.finditer(text):
        padding = "\n" * text.count("\n", 0, block.start(1))  # so tracebacks give the page's lines
        exec(compile(padding + block[1], str(page), "exec"), namespace)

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
