"""Build the Go library, and the cffi module that declares its interface, from bayesreg.h.

``python bindings/build.py DIRECTORY`` writes both there. Each file appears by a rename, so a
process that is using the previous build is not disturbed.
"""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from cffi import FFI

ROOT = Path(__file__).resolve().parent.parent
LIBRARY = "libbayesreg" + {"darwin": ".dylib", "win32": ".dll"}.get(sys.platform, ".so")


def declarations() -> str:
    """Return the header without the preprocessor lines, which cffi does not read."""
    header = (ROOT / "bindings" / "bayesreg.h").read_text(encoding="utf-8")
    return re.sub(r"(?ms)^#ifdef __cplusplus.*?^#endif|^#[^\n]*", "", header)


def build(directory: Path) -> None:
    """Write the library and ``_abi.py`` into `directory`."""
    go = shutil.which("go")
    if go is None:
        raise SystemExit("Building bayesreg needs Go (https://go.dev/dl) and a C compiler on PATH.")
    directory.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=directory.resolve(), prefix=".build-") as scratch:
        flags = ["-buildmode=c-shared", "-buildvcs=false", "-trimpath", "-ldflags=-s -w"]
        subprocess.run(
            [go, "build", *flags, "-o", Path(scratch, LIBRARY), "./capi"],
            cwd=ROOT,
            env=os.environ | {"CGO_ENABLED": "1"},
            check=True,
        )
        ffi = FFI()
        ffi.cdef(declarations())
        ffi.set_source("bayesreg._native._abi", None)
        with contextlib.redirect_stdout(None):
            ffi.emit_python_code(str(Path(scratch, "_abi.py")))
        for name in (LIBRARY, "_abi.py"):
            Path(scratch, name).replace(directory / name)


if __name__ == "__main__":
    build(Path(sys.argv[1]))
