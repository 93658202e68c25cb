rule figure:
    input:
        study.figure_tables,
    output:
        "results/{experiment}/figures/{figure}.{format}",
    priority: 1
    localrule: True
    params:
        study.figures_digest,
    run:
        jobs.draw(session, wildcards, output[0])
