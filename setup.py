"""Add the Go library to the package. All that can be declared is in pyproject.toml."""

import subprocess
import sys
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_py import build_py


class BuildWithLibrary(build_py):
    def run(self) -> None:
        super().run()
        root = Path("python" if self.editable_mode else self.build_lib)
        target = root / "bayesreg" / "_native"
        subprocess.run([sys.executable, "bindings/build.py", target], check=True)


class NativeDistribution(Distribution):
    def has_ext_modules(self) -> bool:
        return True


class WheelForEveryPython(bdist_wheel):
    """The library does not link to Python, so one wheel a platform is enough."""

    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", super().get_tag()[2]


setup(
    distclass=NativeDistribution,
    cmdclass={"build_py": BuildWithLibrary, "bdist_wheel": WheelForEveryPython},
)
