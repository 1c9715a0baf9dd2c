# bindings/build.py generates _abi.py from bindings/bayesreg.h.
from typing import Any

ffi: Any
