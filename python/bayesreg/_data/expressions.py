"""Evaluate the Python expressions of a formula, such as `np.log(x)` or `bs(x, df=4)`.

A formula may come from a file, so nothing here calls `eval`. The syntax tree is walked, and only
the operations listed below exist. Whatever one learns from the data is kept as JSON, so that a
new row gets the same value alone as in any batch.
"""

import ast
import inspect
import json
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from formulaic.transforms import TRANSFORMS

from bayesreg._data.columns import Column, Labels, as_labels, as_numbers, plain_level
from bayesreg._data.factors import Categories
from bayesreg._data.tables import Table
from bayesreg._warnings import DAMAGED, warn

_ARITHMETIC: dict[type[ast.AST], np.ufunc] = {
    ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide, ast.Mod: np.mod, ast.Pow: np.power,
    ast.BitAnd: np.logical_and, ast.BitOr: np.logical_or,
    ast.USub: np.negative, ast.UAdd: np.positive, ast.Invert: np.logical_not,
}  # fmt: skip
_COMPARISONS: dict[type[ast.AST], Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Lt: operator.lt,
    ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge,
}  # fmt: skip
_UFUNCS = {k: f for k, f in vars(np).items() if isinstance(f, np.ufunc) and not f.signature}
_ROWWISE: dict[str, Callable[..., Any]] = {
    "I": lambda x: x,
    "where": lambda condition, x, y: np.where(condition, _values(x), _values(y)),
    "clip": lambda x, lower=None, upper=None: np.clip(_number(x), lower, upper),
    "round": lambda x, decimals=0: np.round(_number(x), decimals),
    "isin": lambda x, values: np.isin(_values(x), np.array(values, dtype=object)),
    "exp10": lambda x: np.power(10.0, _number(x)),
}
_CASTS: dict[str, Callable[[Any], Any]] = {
    "int": lambda x: np.trunc(_number(x)),
    "float": lambda x: _number(x),
    "bool": lambda x: _number(x) != 0,
    "category": as_labels,
}
_STATISTICS = ("mean", "median", "std", "var", "min", "max", "quantile")
_STATEFUL = ("center", "scale", "standardize", "poly", "bs", "cr", "cs", "cc")
CONTRASTS = {name: TRANSFORMS[name] for name in ("Treatment", "Sum", "Helmert", "Diff", "Poly")}
CONTRASTS |= {
    f"contr.{name}": getattr(TRANSFORMS["contr"], name)
    for name in ("treatment", "sum", "helmert", "diff", "poly", "SAS", "custom")
}
_CONSTANTS = {"np.pi": np.pi, "np.e": np.e, "np.inf": np.inf}
_LIMITS = {"degree": 50, "df": 1000}


class UnsupportedError(ValueError):
    """An expression asks for something outside the fixed list."""

    def __init__(self, node: ast.AST, kind: str = "") -> None:
        super().__init__(
            f"A formula cannot use {kind}`{ast.unparse(node)}`, because a saved result never "
            "holds or runs code. Compute it as a column of the data and name that column. "
            "Formulas may use arithmetic, comparisons, NumPy's elementwise functions, I, C, Q, "
            f"{', '.join(_STATEFUL)}."
        )


STRING = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""


def replace_quoted(text: str, replacement: Callable[[str], str]) -> str:
    """Replace each `quoted name` that is not inside a string."""
    tokens = f"({STRING})|`([^`]*)`"
    return re.sub(tokens, lambda found: found[1] or replacement(found[2]), text)


def parse(expression: str) -> ast.expr:
    """Return the syntax tree, with each `quoted name` read as Q("quoted name")."""
    source = replace_quoted(expression, lambda name: f"Q({name!r})")
    try:
        return ast.parse(source.strip(), mode="eval").body
    except (SyntaxError, RecursionError, MemoryError) as error:
        raise ValueError(f"`{expression[:200]}` is not a valid expression.") from error


def functions(node: ast.AST) -> list[ast.Name]:
    """Return the bare names that an expression calls."""
    calls = (child.func for child in ast.walk(node) if isinstance(child, ast.Call))
    return [function for function in calls if isinstance(function, ast.Name)]


def variables(node: ast.AST) -> list[str]:
    """Return the names that an expression reads, of columns or of constants."""
    match node:
        case ast.Call(ast.Name("Q"), [ast.Constant(name)]) | ast.Name(name):
            return [str(name)]
        case ast.Call(ast.Attribute(value, "astype")):
            return variables(value)
        case ast.Call(
            ast.Name() | ast.Attribute(ast.Name("np" | "numpy" | "contr")), args, keywords
        ):
            return [name for child in [*args, *keywords] for name in variables(child)]
        case ast.Attribute(ast.Name("np" | "numpy" | "contr")):
            return []
        case ast.Call(ast.Attribute(value), args, keywords):
            return [name for child in [value, *args, *keywords] for name in variables(child)]
        case ast.Attribute():
            return [ast.unparse(node)]  # a name with dots, as R writes them
    return [name for child in ast.iter_child_nodes(node) for name in variables(child)]


@dataclass
class Evaluator:
    """Evaluates expressions on a table. Only while `learning` may it add to `state`."""

    table: Table
    constants: dict[str, Any]
    state: dict[str, Any]
    learning: bool

    def __call__(self, node: ast.AST) -> Any:
        match node:
            case ast.Constant(str() | int() | float() | None as value):
                return value
            case ast.List(items) | ast.Tuple(items):
                return [self(item) for item in items]
            case ast.Name(name) if name in self.constants:
                return self.constants[name]
            case ast.Name(name) if name in CONTRASTS and name not in self.table:
                return CONTRASTS[name]()
            case ast.Name(name) | ast.Call(ast.Name("Q"), [ast.Constant(name)], []):
                return self.table.column(str(name))
            case ast.Attribute() if (name := ast.unparse(node)) in _CONSTANTS | CONTRASTS:
                return _CONSTANTS[name] if name in _CONSTANTS else CONTRASTS[name]()
            case ast.Attribute() if ast.unparse(node) in self.table:
                return self.table.column(ast.unparse(node))
            case ast.BinOp(left, op, right) if type(op) in _ARITHMETIC:
                return self._apply(_ARITHMETIC[type(op)], [left, right])
            case ast.UnaryOp(op, operand) if type(op) in _ARITHMETIC:
                return self._apply(_ARITHMETIC[type(op)], [operand])
            case ast.Compare(left, [op], [right]) if type(op) in _COMPARISONS:
                return _compare(_COMPARISONS[type(op)], self(left), self(right))
            case ast.Call(ast.Attribute(value, "astype"), [ast.Name(to) | ast.Constant(to)], []):
                if to in _CASTS:
                    return _CASTS[str(to)](self(value))
            case ast.Call():
                return self._call(node)
        raise UnsupportedError(node)

    def _apply(self, function: np.ufunc, operands: list[ast.expr]) -> Any:
        value = function(*(_number(self(node), ast.unparse(node)) for node in operands))
        return value if np.ndim(value) else plain_level(value)

    def _call(self, node: ast.Call) -> Any:
        operands, is_method = node.args, False
        match node.func:
            case ast.Name(name) | ast.Attribute(ast.Name("np" | "numpy"), name):
                pass
            case ast.Attribute(ast.Name("contr"), name):
                name = f"contr.{name}"
            case ast.Attribute(value, name):
                operands, is_method = [value, *operands], True
            case _:
                raise UnsupportedError(node)
        if name in _UFUNCS and len(operands) == _UFUNCS[name].nin and not node.keywords:
            return self._apply(_UFUNCS[name], operands)
        plain = _ROWWISE | CONTRASTS | {"C": Categories.declare}
        known = name in plain or name in _STATISTICS or name in _STATEFUL
        if not known or any(word.arg is None or word.arg[0] == "_" for word in node.keywords):
            raise UnsupportedError(node)
        args = [self(operand) for operand in operands]
        keywords = {str(word.arg): self(word.value) for word in node.keywords}
        if name in plain:
            return plain[name](*args, **keywords)
        if not args:
            raise ValueError(f"{name} needs a column.")
        args[0], key = _number(args[0], ast.unparse(operands[0])), ast.unparse(node)
        if key not in self.state and not self.learning:
            raise ValueError(DAMAGED)
        if name in _STATEFUL:
            return self._transform(key, TRANSFORMS[name], args, keywords)
        if key not in self.state:
            if is_method and name in ("std", "var"):
                keywords.setdefault("ddof", 1)  # as a pandas Series does
            self.state[key] = float(getattr(np, name)(*args, **keywords))
        return float(self.state[key])

    def _transform(self, key: str, transform: Any, args: list[Any], keywords: Any) -> Any:
        given = inspect.signature(transform).bind(*args, **keywords).arguments
        for argument, limit in _LIMITS.items():
            if (given.get(argument) or 0) > limit:
                raise ValueError(f"{argument} can be at most {limit}.")
        state = _revived(self.state.get(key, {}))
        if transform is TRANSFORMS["bs"] and state and "extrapolation" not in given:
            keywords["extrapolation"] = "extend"  # as R does; formulaic would refuse the rows
            low, high = state["lower_bound"], state["upper_bound"]
            if np.any((args[0] < low) | (args[0] > high)):
                warn(f"{key} was fitted on {low:g} to {high:g}, and is extrapolated beyond that.")
        value = transform(*args, **keywords, _state=state)
        if key not in self.state:
            self.state[key] = json.loads(json.dumps(state, default=lambda array: array.tolist()))
        return value


def _revived(state: Any) -> Any:
    """Undo what JSON does to a transform's state: arrays become lists and integer keys text."""
    if isinstance(state, dict):
        return {int(k) if k.isdigit() else k: _revived(value) for k, value in state.items()}
    return np.array(state, dtype=np.float64) if isinstance(state, list) else state


def _number(value: Any, name: str = "the argument") -> Any:
    return as_numbers(name, value)


def _values(value: Column) -> Any:
    return np.array(value.levels, dtype=object)[value.codes] if isinstance(value, Labels) else value


def _compare(comparison: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
    """Compare text with text and numbers with numbers: a mixture would be false in every row."""
    if _is_text(left) != _is_text(right):
        raise ValueError("It compares text with a number. Convert the column, or change the value.")
    return np.asarray(comparison(_values(left), _values(right)), dtype=bool)


def _is_text(value: Any) -> bool:
    held = value.levels if isinstance(value, Labels) else [value]
    return any(isinstance(item, str) for item in held)
