"""Ctrl-C on large jobs, and many fits of every kind. `test_guest` has forks, pools and threads."""

import sys

import pytest
from test_guest import run

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses signals and /proc")

# Time is the process's own CPU time, so a busy machine changes nothing.
STOP = """
import bayesreg as br
READING, TUNING, SAMPLING, DIAGNOSING = range(4)
expected = fit()

def stop(stage, within, job):
    '''Send Ctrl-C at a random moment after a stage begins. Go must stop within a second.'''
    delay, sent = rng.uniform(0, within), []

    def watch():
        began = None
        while began is None or time.process_time() < began + delay:
            time.sleep(0.002)
            workers = [t for t in threading.enumerate() if t.name == "bayesreg"]
            if began is None and any(w.control.stage == stage and w.control.total for w in workers):
                began = time.process_time()
        sent.extend([workers[-1], time.process_time()])
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=watch, daemon=True).start()
    try:
        job()
    except KeyboardInterrupt:
        worker, moment = sent
        worker.finished.wait()
    else:
        raise AssertionError("the job ended by itself")
    assert time.process_time() - moment < 1, time.process_time() - moment
    assert fit() == expected

def regression(n, p):
    X = rng.normal(size=(n, p))
    return X, X[:, 0] + rng.normal(size=n)
"""


def test_ctrl_c_stops_every_prior_with_every_family():
    run(f"""{STOP}
for shape in (3000, 60), (100, 1500):
    X, y = regression(*shape)
    for family in "gaussian", "student_t", "bernoulli", "negative_binomial":
        outcome = y if family in ("gaussian", "student_t") else y > 0
        for prior in br.Normal, br.SpikeSlab, br.SSVS, br.Lasso, br.Horseshoe:
            options = dict(prior=prior(), family=family, chains=1, thin=10**9, draws=10)
            for stage, tune in (TUNING, 10**11), (SAMPLING, 2):
                stop(stage, 0.02, lambda: br.fit(X, 1.0 * outcome, tune=tune, **options))
""")


OTHER_JOBS = """
stop(READING, 0.8, lambda: br.fit(*regression(2100, 2048), prior=br.Normal(), cores=1))
enumerable = br.SpikeSlab(slab=br.Normal(weight=1))
stop(TUNING, 0.1, lambda: br.fit(*regression(50, 25), prior=enumerable, method="exact"))
stop(DIAGNOSING, 0.05, lambda: br.fit(*regression(5, 2000), prior=br.Normal(), thin=1))
stop(SAMPLING, 0.1, lambda: br.lasso_map(*regression(700, 2000), np.geomspace(100, 1e-3, 500)))
series = np.column_stack(regression(3000, 5))
stop(SAMPLING, 0.1, lambda: br.causal_impact(series, (0, 2989), (2990, 2999), draws=10**4))
"""


def test_ctrl_c_stops_the_other_long_jobs():
    run(STOP + OTHER_JOBS)


def test_memory_threads_and_files_stay_flat_over_2000_fits_of_every_kind():
    run("""
        import gc, itertools, warnings
        import bayesreg as br
        warnings.simplefilter("ignore", br.BayesregWarning)
        process, y = psutil.Process(), 1.0 * (rng.random(30) < 0.5)
        priors = br.Normal(), br.SpikeSlab(), br.SSVS(), br.Lasso(), br.Horseshoe()
        families = "gaussian", "student_t", "bernoulli", "negative_binomial"
        models = itertools.cycle(itertools.product(priors, families))

        def usage(fits):
            for prior, family in itertools.islice(models, fits):
                outcome = y + X[:, 0] if family == "student_t" else y
                br.fit(X, outcome, prior=prior, family=family, chains=2, draws=3, tune=2, thin=1)
            gc.collect()
            return np.array([process.memory_info().rss, process.num_threads(), process.num_fds()])

        before = usage(400)
        growth = usage(2000) - before
        print(growth, file=sys.stderr)
        assert (growth <= [8e6, os.cpu_count() + 2, 0]).all(), growth
    """)
