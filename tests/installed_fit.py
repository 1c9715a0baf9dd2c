"""Fit with an installed copy of the package. The packaging tests and cibuildwheel run this."""

import numpy as np

import bayesreg as br

rng = np.random.default_rng(0)
X = rng.normal(size=(100, 5))
y = 2 * X[:, 1] + rng.normal(size=100)
selected = br.select(br.fit(X, y, random_seed=0))
assert selected == ["x1"], selected
print(br.__file__)
