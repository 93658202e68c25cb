import re
import shutil

import pytest
from support import PAGES, PROJECT

import regretlab
from regretlab.fingerprints import is_built_in
from regretlab.workflow.planning import make_plan


def page(name):
    return (PROJECT / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["README.md", "docs/results.md"])
def test_the_python_examples_run(name, capsys):
    exec("\n".join(re.findall(r"```python\n(.*?)```", page(name), re.DOTALL)), {})
    assert "reward" in capsys.readouterr().out


def test_the_example_experiment_and_each_override_are_valid(tmp_path):
    text = page("docs/configuration.md")
    shutil.copytree(PROJECT / "config", tmp_path / "config")
    example = re.findall(r"```yaml\n(.*?)```", text, re.DOTALL)[0]
    (tmp_path / "config/experiment/mine.yaml").write_text(example, encoding="utf-8")
    overrides = re.findall(r"`([+\w.]+=[^`]+)`", text.partition("## Overrides")[2])
    plan = make_plan(tmp_path / "config", " ".join(overrides))
    assert len(plan.experiments["mine"].cells) == 6
    assert plan.selected == ["testbed", "mine"]


@pytest.mark.parametrize("base", [regretlab.Policy, regretlab.Problem, regretlab.Schedule])
def test_the_vocabulary_names_every_part_and_setting(base):
    words = set(re.findall(r"\w+", " ".join(re.findall(r"`[^`\n]+`", page("docs/vocabulary.md")))))
    for name, kind in base.members().items():
        assert not is_built_in(kind) or {name, *kind.model_fields} <= words


def test_links_lead_somewhere():
    for file in PAGES:
        for target in re.findall(r"\]\(([^#):]+)[#)]", file.read_text(encoding="utf-8")):
            assert (file.parent / target).exists(), (file.name, target)
