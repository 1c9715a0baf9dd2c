"""The package installs and fits outside the checkout, by each route that users take."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent

pytestmark = pytest.mark.packaging


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def uv(*arguments):
    return run(sys.executable, "-m", "uv", *arguments, "--python", sys.executable)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of the sources as they are now, with nothing that was built."""
    copy = tmp_path_factory.mktemp("repository")
    listing = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listing.split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], ["commit", "-m", "Sources"]):
        run("git", *identity, *command, cwd=copy)
    return copy


def fit_without_go(python, directory, **environment):
    environment = os.environ | {"PATH": str(directory)} | environment
    script = ROOT / "tests" / "installed_fit.py"
    location = run(python, script, cwd=directory, env=environment)
    assert Path(location.strip()).is_relative_to(directory)


def install_and_fit(source, directory):
    """Install the package alone: its dependencies are those of this environment."""
    uv("pip", "install", "--no-deps", "--target", directory, source)
    fit_without_go(sys.executable, directory, PYTHONPATH=str(directory))


def test_wheel_with_only_its_declared_dependencies(repository, tmp_path):
    uv("build", "--wheel", "--out-dir", tmp_path, repository)
    (wheel,) = tmp_path.glob("*.whl")
    assert "-py3-none-" in wheel.name
    assert not wheel.name.endswith("-any.whl")
    uv("venv", tmp_path / "env")
    python = tmp_path / "env" / "bin" / "python"
    run(sys.executable, "-m", "uv", "pip", "install", "--python", python, wheel)
    fit_without_go(python, tmp_path)


def test_sdist(repository, tmp_path):
    uv("build", "--sdist", "--out-dir", tmp_path, repository)
    (sdist,) = tmp_path.glob("*.tar.gz")
    install_and_fit(sdist, tmp_path / "site")


def test_git_url(repository, tmp_path):
    install_and_fit(f"git+{repository.as_uri()}", tmp_path / "site")
