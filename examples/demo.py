"""Fit all five priors to the diabetes data of Efron, Hastie, Johnstone and Tibshirani (2004)."""

import time

from sklearn.datasets import load_diabetes

import bayesreg as br

X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
print(f"Diabetes: {X.shape[0]} patients, {X.shape[1]} features. Kernels: {br.kernel_path()}")
br.fit(X, y)  # The first fit imports ArviZ, which the timings should leave out.

for prior in [br.Normal(), br.SpikeSlab(), br.SSVS(), br.Lasso(), br.Horseshoe()]:
    start = time.perf_counter()
    idata = br.fit(X, y, prior=prior, random_seed=0)
    seconds = time.perf_counter() - start

    table = br.summary(idata)
    ess = table["ess"].min()
    print(
        f"\n{type(prior).__name__}: {1000 * seconds:.0f} ms, smallest ESS {ess:,.0f}, "
        f"{ess / seconds:,.0f} ESS per second"
    )
    print(table.round(3).astype({"ess": int}).to_string(na_rep=""))
