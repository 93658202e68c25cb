rule figure:
    """The report's SVG and its data together, since both start from the same reading of tables."""
    input:
        unpack(study.figure_tables),
        study.outdated(_study.PICTURES_LOG, study.figures_digest),
    output:
        expand(_study.FIGURE, format=["svg", "csv"], allow_missing=True),
    log:
        _study.PICTURES_LOG,
    wildcard_constraints:
        experiment=_EXPERIMENT,
        figure=_one_of(study.figure_names),
    priority: 1
    localrule: True
    params:
        digest=study.figures_digest,
    run:
        with _session.job(log[0], params.digest):
            _session.workers.draw(study.experiment(wildcards), dict(input), *output)


# A rule that is made with `use` does not inherit `localrule`.
localrules:
    _figure_export,


# Its PDF or PNG, which the report does not wait for. No experiment's name starts with _.
use rule figure as _figure_export with:
    input:
        unpack(study.figure_tables),
        study.outdated(_study.FIGURE_LOG, study.figures_digest),
    output:
        _study.FIGURE,
    log:
        _study.FIGURE_LOG,
    wildcard_constraints:
        experiment=_EXPERIMENT,
        figure=_one_of(study.figure_names),
        format="pdf|png",
    priority: 0
