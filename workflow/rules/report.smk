rule report:
    input:
        study.report_parts,
    output:
        REPORTS,
    priority: 2
    localrule: True
    params:
        study.report_digest,
    run:
        jobs.report(session, output)


# Each experiment is a target too, which ends in a report of its own.
for target in study.plan.experiments:

    rule:
        name:
            target
        input:
            study.everything(target),
