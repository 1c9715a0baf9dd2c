"""Learn an encoding from the rows of a fit: levels, transforms, and which dummies to drop."""

import itertools
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

from bayesreg._data.columns import Labels, Level, check_categories
from bayesreg._data.encoding import Encoding, Factor, Model, Product, combinations
from bayesreg._data.factors import Categories, Dummies, Numbers
from bayesreg._data.hierarchy import lower_terms
from bayesreg._data.tables import Table
from bayesreg._features import Features


class Design(NamedTuple):
    """An encoding, with what it gives for the rows that it was learnt from."""

    encoding: Encoding
    features: Features
    matrix: Any


def learn(
    table: Table,
    model: Model,
    intercept: bool,
    *,
    levels: Mapping[str, list[Level]] | None = None,
    whole: bool = True,
) -> Design:
    """Learn the levels and transforms of a model's terms.

    Labels must look like categories, unless their `levels` are given.
    """
    terms, columns = model.terms, model.columns
    factors = list(dict.fromkeys(factor for term in terms for factor in term))
    label = dict(zip(table.names, table.labels, strict=True))
    if model.is_additive and not levels and not any(_is_labels(table, name) for name in columns):
        labels = [label[name] for name in columns]
        return Design(Encoding(columns), Features(labels, labels), table.in_place(columns))

    products: list[Product] = []
    encoding = Encoding(columns, factors, products, dict(levels or {}), model.constants)
    table.read_ahead(columns)
    coded = [_learn_factor(encoding, factor, table, whole) for factor in factors]
    position = {factor: f for f, factor in enumerate(factors)}
    spanned: set[frozenset[tuple[int, bool]]] = {frozenset()} if intercept else set()
    added: dict[Hashable, list[Product]] = {}
    names: list[Hashable] = []
    term_names: list[Hashable] = []
    for term in terms:
        text = ":".join(factor.text for factor in term)
        spans = {position[factor]: coded[position[factor]].spans_intercept for factor in term}
        added[label.get(text, text)] = pieces = _new_pieces(spans, spanned)
        for product in _merged(pieces):
            products.append(product)
            for parts in combinations(encoding.names(product, coded)):
                names.append(label.get(name := ":".join(parts), name))
                term_names.append(label.get(text, text))
    features = Features(names, term_names, lower_terms(added, factors, list(model.constants)))
    return Design(encoding, features, encoding.expand(table, coded, in_place=True))


def _is_labels(table: Table, name: str) -> bool:
    return not table.is_plain(name) and isinstance(table.column(name), Labels)


def _learn_factor(
    encoding: Encoding, factor: Factor, table: Table, whole: bool
) -> Numbers | Dummies:
    value = encoding.evaluate(factor, table, learning=True)
    if factor.text not in encoding.levels and not isinstance(value, Numbers):
        if isinstance(value, Labels):
            check_categories(factor.text, value, whole=whole)
            value = Categories(value)
        encoding.levels[factor.text] = value.levels or value.labels.used_levels()
    return encoding.coded(factor, table, value)


def _new_pieces(
    spans_intercept: dict[int, bool], spanned: set[frozenset[tuple[int, bool]]]
) -> list[Product]:
    """Code a term so that it adds what earlier terms do not span (the rule of R and patsy).

    A factor that spans the intercept is 1 + its reduced columns. Multiply the term out, and drop
    the pieces that are there already.
    """
    if not any(spans_intercept.values()):
        spanned.add(frozenset(product := tuple(spans_intercept.items())))
        return [product]
    options = [[[(f, True)], []] if s else [[(f, False)]] for f, s in spans_intercept.items()]
    pieces = [tuple(itertools.chain(*choice)) for choice in itertools.product(*options)]
    pieces = [piece for piece in pieces if frozenset(piece) not in spanned]
    spanned.update(frozenset(piece) for piece in pieces)
    return pieces


def _merged(pieces: list[Product]) -> list[Product]:
    """Join each pair of pieces A and A:(b reduced) into A:(b whole)."""
    done: list[Product] = []
    for piece in sorted(pieces, key=len):
        for other in done:
            extra = set(piece) ^ set(other)
            if len(extra) == 1 and all(reduced for _, reduced in extra):
                whole = tuple((f, reduced and (f, reduced) not in extra) for f, reduced in piece)
                done = _merged([*(kept for kept in done if kept != other), whole])
                break
        else:
            done.append(piece)
    return done
