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


# The report does not wait for these two. No experiment's name starts with _, so none clashes.
rule _figure_data:
    input:
        study.figure_tables,
    output:
        "results/{experiment}/figures/{figure}.csv",
    localrule: True
    params:
        study.figures_digest,
    run:
        jobs.draw(session, wildcards, output[0])


rule _latex:
    input:
        "results/{experiment}/summary.parquet",
    output:
        LATEX,
    localrule: True
    params:
        study.latex_digest,
    run:
        jobs.latex(session, wildcards, Path(output[0]))
