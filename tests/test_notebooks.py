"""The notebooks in examples/ run from top to bottom."""

import tempfile
from pathlib import Path

import pytest

nbclient = pytest.importorskip("nbclient")
nbformat = pytest.importorskip("nbformat")
Config = pytest.importorskip("traitlets.config").Config

NOTEBOOKS = sorted(Path(__file__).resolve().parents[1].glob("examples/*.ipynb"))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebook_runs_and_converges(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    # Sockets in a folder of its own: another process could take a TCP port before the kernel does.
    with tempfile.TemporaryDirectory() as sockets:
        settings = Config(KernelManager={"transport": "ipc", "ip": f"{sockets}/kernel"})
        patience = {"timeout": 600, "startup_timeout": 600, "iopub_timeout": 600}
        nbclient.execute(notebook, cwd=str(tmp_path), config=settings, **patience)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert not [output for output in outputs if "ConvergenceWarning" in output.get("text", "")]
