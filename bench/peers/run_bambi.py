"""python run_bambi.py data.csv family formula draws output.csv: prints nutpie's CPU seconds."""

import sys
import time

import bambi as bmb
import nutpie
import pandas as pd

path, family, formula, draws, output = sys.argv[1:]
priors = None
if family != "gaussian":
    # These are bayesreg's, under Normal(weight=1, diagonal_shrinkage=1).
    formula = formula.replace("y ~", "p(y, trials) ~")
    spread = bmb.Prior("HalfStudentT", nu=3, sigma=2.5)
    priors = {
        "Intercept": bmb.Prior("Flat"),
        "common": bmb.Prior("Normal", mu=0, sigma=1),
        "group_specific": bmb.Prior("Normal", mu=0, sigma=spread),
    }
model = bmb.Model(formula, pd.read_csv(path), family=family, priors=priors)
model.build()
compiled = nutpie.compile_pymc_model(model.backend.model)
start = time.process_time()
trace = nutpie.sample(compiled, draws=int(draws), chains=1, seed=1, progress_bar=False)
print(time.process_time() - start)
scalars = {k: v.to_numpy()[0] for k, v in trace.posterior.data_vars.items() if v.ndim == 2}
pd.DataFrame(scalars).to_csv(output, index=False)
