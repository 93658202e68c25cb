"""The code is laid out as docs/architecture.md says, and each digest covers the right modules."""

import ast
import re
from collections import Counter
from functools import cache
from pathlib import Path
from types import SimpleNamespace

from studies import THREE_ARMS, greedy, write_study
from support import PROJECT

import regretlab
from regretlab.plan import planning
from regretlab.support import digests
from regretlab.support.digests import SOURCES, import_graph
from regretlab.support.project import PACKAGE
from regretlab.workflow.planning import checked_plan
from regretlab.workflow.study import Study

PAGE = (PROJECT / "docs/architecture.md").read_text(encoding="utf-8")
LAYERS = re.findall(r"^\| `(\w+)(?:\.py)?` \|", PAGE, re.MULTILINE)


@cache
def trees():
    return {file: ast.parse(file.read_text(encoding="utf-8")) for file in PACKAGE.rglob("*.py")}


def nodes(kind):
    return [(f, n) for f, tree in trees().items() for n in ast.walk(tree) if isinstance(n, kind)]


def test_the_page_lists_everything_at_the_top_and_its_picture_has_them_too():
    assert {*LAYERS} == {each.stem for each in PACKAGE.glob("[!_]*") if each.suffix != ".typed"}
    assert [file.name for file in PACKAGE.glob("[!_]*.py")] == ["api.py"]
    (picture,) = re.findall(r"```text\n(.*?)```", PAGE, re.DOTALL)
    assert {*LAYERS} <= {*re.findall(r"\w+", picture)}


def test_no_import_points_upwards():
    graph = import_graph()
    for module in SOURCES:
        for imported in graph.find_modules_directly_imported_by(module):
            ours, theirs = (LAYERS.index(name.split(".")[1]) for name in (module, imported))
            assert theirs <= ours, (module, imported)


def test_nothing_is_imported_by_a_string_or_from_a_librarys_private_parts():
    names = {node.id for _, node in nodes(ast.Name)} | {n.attr for _, n in nodes(ast.Attribute)}
    assert not names & {"import_module", "__import__", "fork"}
    for file, node in nodes(ast.ImportFrom):
        assert node.level == 0, file
        assert not re.search(r"\._|\.internals", node.module) or node.module.startswith("regretlab")


def test_numba_and_snakemakes_internals_stay_in_their_places():
    users = {file.parent.name for file, n in nodes(ast.ImportFrom) if n.module.startswith("numba")}
    assert users == {"native"}
    inside = r"\b_?workflow\.(?:scheduler|dag|\w+_settings|is_main_process)"
    files = [*trees(), *(PROJECT / "workflow").rglob("*.smk")]
    assert [f.name for f in files if re.search(inside, f.read_text("utf-8"))] == ["internals.py"]


def test_a_rule_made_from_another_is_never_sent_to_a_cluster():
    text = "".join(file.read_text("utf-8") for file in (PROJECT / "workflow").rglob("*.smk"))
    derived = re.findall(r"use rule \w+ as (\w+)", text)
    assert derived == re.findall(r"localrules:\s+(\w+)", text) != []


def test_no_two_classes_share_a_name():
    names = Counter(
        n.name for tree in trees().values() for n in tree.body if type(n) is ast.ClassDef
    )
    assert [name for name, count in names.items() if count > 1] == []


def test_every_built_in_part_is_found():
    bases = regretlab.Policy, regretlab.Problem, regretlab.Metric, regretlab.Bound
    bases += (regretlab.StoppingRule,)
    found = {kind.__module__ for base in bases for kind in base.members().values()}
    named = r'(?m)^    (name|family) = "\w+"$'
    for file in (file for file in trees() if re.search(named, file.read_text("utf-8"))):
        module = ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts)
        assert module in found | {"regretlab.model.policies.schedules"}


SHARDS, TABLES = {"greedy", "ucb"}, {"tables", "figures", "latex", "report"}
ALL = {*SHARDS, *TABLES, "verdicts"}
NOTHING = set()
# What an edit must put out of date. The first pattern that fits a module decides.
OUTDATES = {
    r"model\.stopping\.(lucb|most_pulled|peeking|posterior)": NOTHING,
    r"plan\.inference|report\.ab_test": NOTHING,  # it asks for no inference
    # Tables hold optimal weights and the results of tests, which these work out.
    r"model\.stopping\.(chernoff|evidence|thresholds)|support\.tabular": {"verdicts", *TABLES},
    r"model\.metrics\.(sample_means|significance|z_statistic)": {"verdicts", *TABLES},
    r"model\.policies\.(ucb1|shortlist)": {"ucb", *TABLES},
    r"model\.policies\.(epsilon_greedy|action_values)": {"greedy", "verdicts", *TABLES},
    r"model\.policies\.(base|narrowing|ranking|schedules|skipping)": ALL,
    r"model\.problems\.(base|family|drawn_means|bernoulli)": ALL,
    r"model\.(policies|problems)\..*|model\.metrics\.arms": NOTHING,
    r"model\.backward_induction": {"verdicts", *TABLES},  # which a bound uses
    r"lanes\..*|model\..*|engine\.(?!trace).*": ALL,
    r"support\.(digests|errors|files|limits|origins|processes|project|threads)": ALL,
    r"support\.(interrupts|progress)|api|cli\..*|workflow\..*|report\.notebook": NOTHING,
    r"config\.(composing|key_tables|overrides|references|snakefiles|source)": NOTHING,
    r"plan\.(cells|planning)|figures\.plotting": NOTHING,  # what they decide is in the digests
    r"support\.english": {"figures", "report", "verdicts"},
    r"figures\.maths": {"figures", "latex", "report"},
    r"audit\.(answers|own_claims)|plan\.(presenting|references)": NOTHING,  # it has no claims
    r"audit\.lesson": {"report"},
    r"figures\..*": {"figures", "report"},
    r"report\.latex": {"latex"},
    r"report\.wording": {"latex", "report"},
    r"report\.(provenance|typesetting)|audit\..*|analysis\.result": {"verdicts", "report"},
    r"report\..*": {"report"},
    r"config\.reading|plan\.sizing": {"verdicts", "report"},
    r"store\.records": NOTHING,
    r"store\.traces": TABLES,
    r".*": {"verdicts", *TABLES},
}


def all_digests():
    digests.code_digest.cache_clear()
    Path(".snakemake/regretlab/plan.json").unlink(missing_ok=True)
    study = Study(checked_plan(""), may_write=False)
    wildcards = SimpleNamespace(experiment="only", audit="paper", report="report", figure="regret")
    found = dict(
        zip(("greedy", "ucb"), (c.key for c in study.experiment(wildcards).cells), strict=True)
    )
    return found | {name: getattr(study, f"{name}_digest")(wildcards) for name in ALL - SHARDS}


def test_an_edit_to_each_module_puts_just_the_right_results_out_of_date(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    claim = {"says": "So.", "problem": THREE_ARMS, "policy": greedy(), "horizon": 5}
    audit = {"source": "s", "claims": {"only": claim | {"published": {"value": 1}}}}
    sizes = {"policies": [greedy(), {"name": "ucb1"}], "horizon": 5, "runs": 2}
    write_study(tmp_path, {"paper": audit}, only=sizes)
    monkeypatch.setattr(planning, "compose", cache(planning.compose))  # the slow part
    before, wrong = all_digests(), {}
    for module in SOURCES:
        with monkeypatch.context() as editing:
            editing.setitem(SOURCES, module, "edited")
            outdated = {name for name, value in all_digests().items() if value != before[name]}
        name = module.removeprefix("regretlab.")
        if outdated != next(each for key, each in OUTDATES.items() if re.fullmatch(key, name)):
            wrong[name] = sorted(outdated)
    assert all_digests() == before
    assert wrong == {}, "\n".join(map(str, wrong.items()))
