# A target is an experiment, its claims, or an audit. What it needs simulated is decided in rounds,
# since tuning, a precision and the explanation of a refuted claim depend on the results so far.
# Shards are no rule's output, or Snakemake would delete them before a rerun.


def _simulated(target, number):
    """A round's file, and the receipt of each bundle of shards that it found missing."""
    file = checkpoints._decide.get(target=target, round=number).output[0]
    bundles = range(len(_study.read_round(file).bundles))
    return [file, *expand(_study.RECEIPT, target=target, round=number, bundle=bundles)]


def _round_before(wildcards):
    number = int(wildcards.round)
    return _simulated(wildcards.target, number - 1) if number else []


def _tuning_of_claims(wildcards):
    """Claims wait for the experiment, whose shards they share and whose tuning they follow."""
    name = wildcards.target.removeprefix(_study.CLAIMS)
    return [] if name == wildcards.target else [f"results/{name}/tuning.parquet"]


def _last_round(wildcards):
    rounds = (_simulated(wildcards.target, number) for number in count())
    return next(files for files in rounds if _study.read_round(files[0]).last)


checkpoint _decide:
    input:
        before=_round_before,
        tuning=_tuning_of_claims,
    output:
        _study.ROUND,
    log:
        "logs/{target}/decide-{round}.log",
    priority: 3
    localrule: True
    run:
        with _session.job(log[0]):
            from regretlab.workflow import jobs  # now that the workers are starting

            progress = _session.progress(wildcards.target)
            decide = jobs.decider(study, wildcards.target, input.tuning)
            jobs.decide(decide, input.before, output[0], _session.bundling(), progress)


rule simulate:
    input:
        _study.ROUND,
    output:
        _study.RECEIPT,
    log:
        "logs/{target}/simulate-{round}-{bundle}.log",
    resources:
        **_requests(_session, "simulate"),
    run:
        from regretlab.workflow import jobs

        with _session.job(log[0]), _session.core() as spare_threads:
            progress = _session.progress(wildcards.target)
            jobs.simulate(input[0], int(wildcards.bundle), output[0], spare_threads, progress)


rule _gather:
    """Checks the older shards that a target rests on, so that what follows has only to read them."""
    input:
        _last_round,
    output:
        _study.GATHERED,
    log:
        "logs/{target}/gather.log",
    priority: 3
    localrule: True
    run:
        from regretlab.workflow import jobs

        with _session.job(log[0]):
            jobs.gather(input[0], output[0], _session.progress(wildcards.target))
            _session.finish_simulating(wildcards.target)


rule trace:
    input:
        study.outdated("logs/{experiment}/trace.log", study.trace_digest),
        tuning="results/{experiment}/tuning.parquet",
    output:
        "results/{experiment}/" + _paths.TRACE,
    log:
        "logs/{experiment}/trace.log",
    wildcard_constraints:
        experiment=_EXPERIMENT,
    priority: 2
    localrule: True
    params:
        digest=study.trace_digest,
    run:
        from regretlab.workflow import jobs

        with _session.job(log[0], params.digest):
            jobs.trace(study.experiment(wildcards), input.tuning, output[0])
