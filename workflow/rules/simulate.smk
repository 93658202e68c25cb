rule simulate:
    """Some missing shards. A shard's path covers settings and code, so none is ever stale."""
    output:
        RECEIPT,
    resources:
        **requests(workload, "simulate"),
    run:
        jobs.simulate(session, wildcards, output[0])


rule trace:
    input:
        "results/{experiment}/tuning.parquet",
    output:
        "results/{experiment}/trace.parquet",
    priority: 2
    localrule: True
    params:
        study.tables_digest,
    run:
        jobs.trace(session, wildcards, input[0], output[0])
