"""Every command that the manual shows is taken from its page, and run on a miniature study."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
import zipfile

import pytest
from studies import THREE_ARMS, greedy, write_study
from support import PAGES, PROJECT, STAND_INS

PROGRAMS = ("regretlab", "snakemake", "python", "python3", "pip", "pytest", "micromamba", "cd")
FIRST_STUDY = PROJECT / "docs/first-study.md"
PLACEHOLDERS = {"audit_NAME": "audit_blog", "NAME.py": "pipeline.py"}
NEEDS_ARGUMENTS = ("init", "trace", "audit", "check")


def commands(page):
    """Each line of a shell block, and any other code or comment that starts with a program."""
    text, found = page.read_text(encoding="utf-8"), []
    start = rf"(?:{'|'.join(PROGRAMS)})\s"
    for language, block, span in re.findall(r"```(\w*)\n(.*?)```|`([^`]+)`", text, re.DOTALL):
        if language in ("sh", "bash", "console"):
            found += block.splitlines()
        elif re.match(start, span):
            found.append(span)
        else:
            found += re.findall(rf"#.*: ({start}.*)", block)
    for placeholder, value in PLACEHOLDERS.items():
        found = [line.replace(placeholder, value) for line in found]
    words = (shlex.split(line, comments=True) for line in found)
    # CI itself goes through run.py.
    bare = (each[2:] if each[:2] == ["python3", "run.py"] else each for each in words)
    return [shlex.join(each) for each in bare if each]


def example(page, language):
    text = (PROJECT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)[0]


class Terminal:
    """Really runs a command, except that installers and long scripts have a stand-in."""

    def __init__(self, folder, package):
        self.folder, self.paths = folder, [package, STAND_INS]

    def enter(self, command):
        program, *arguments = shlex.split(command)
        return getattr(self, program.removesuffix("3"))(*arguments)

    def cd(self, folder):
        self.folder /= folder

    def regretlab(self, *arguments):
        mention = len(arguments) == 1 and arguments[0] in NEEDS_ARGUMENTS
        return self._python("-m", "regretlab", *arguments, *["--help"] * mention)

    def snakemake(self, *arguments):
        return self._python("-m", "snakemake", *arguments)

    def pytest(self, *arguments):
        return self._python("-m", "pytest", "--version", *arguments)

    def python(self, script, *arguments):
        """A benchmark is loaded with a mock for JAX, and its cases are looked up."""
        if script == "-m":
            return (
                self.pip(*arguments[1:])
                if arguments[0] == "pip"
                else self._python(script, *arguments)
            )
        load = f"""if True:
            import runpy, sys, unittest.mock
            sys.path.insert(0, {str(PROJECT / "benchmarks")!r})
            sys.modules |= dict.fromkeys(["jax", "jax.numpy", "pymab"], unittest.mock.MagicMock())
            cases = runpy.run_path({str(PROJECT / script)!r}).get("CASES")
            assert cases is None or set({arguments}) <= set(cases)
        """
        return self._python("-c", load)

    def pip(self, verb, *wanted):
        project = tomllib.loads((PROJECT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
        extras = str([*project["optional-dependencies"].values()])
        assert verb == "install"
        assert set(wanted) <= {".", "./regretlab", *re.findall(r"[\w-]+", extras)}

    def micromamba(self, *arguments):
        assert arguments[:3] == ("env", "create", "-f")
        assert (PROJECT / arguments[3]).is_file()

    def _python(self, *arguments):
        environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
        environment["PYTHONPATH"] = os.pathsep.join(map(str, self.paths))
        command = [sys.executable, *arguments]
        done = subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, (arguments, done.stdout, done.stderr)
        return done.stdout


def test_the_first_study_runs_from_a_wheel(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=PROJECT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(package := tmp_path / "site packages")
    terminal = Terminal(tmp_path, package)
    said = {command: terminal.enter(command) for command in commands(FIRST_STUDY)}

    study = terminal.folder
    own = {".gitignore", ".snakemake", "config", "plugins", "report", "results"}
    assert {path.name for path in study.iterdir()} == own
    assert {path.name for path in (study / "report").iterdir()} == {"report.html", "report.pdf"}
    for file in ("summary.tex", "figures/regret.csv", "figures/regret.pdf"):
        assert (study / "results/first" / file).exists()
    assert (tmp_path / "examples/data/caption_contest_509.csv").exists()
    assert "Steps to simulate: 7,992,000,000," in said["regretlab run --dry-run runs=1000000"]


@pytest.fixture(scope="module")
def terminal(tmp_path_factory):
    """In a checkout whose experiments and audits have the shipped names, and next to no size."""
    folder = tmp_path_factory.mktemp("manual")
    for name in ("workflow", "profiles"):
        shutil.copytree(PROJECT / name, folder / name)
    shutil.copy(PROJECT / "Snakefile", folder)
    for group in ("problem", "policy", "schedule", "preset"):
        shutil.copytree(PROJECT / "config" / group, folder / "config" / group)

    def shipped(group):
        return [file.stem for file in (PROJECT / "config" / group).glob("*.yaml")]

    claim = {"says": "Little.", "problem": THREE_ARMS, "policy": greedy(), "horizon": 5}
    claim |= {"our_runs": 20, "published": {"metric": "regret", "value": 1}}
    tiny = {"horizon": 5, "runs": 10, "figures": ["regret"]}
    write_study(
        folder,
        audits={
            name: {"source": "Made up", "claims": {"only": claim}} for name in shipped("audit")
        },
        **dict.fromkeys([*shipped("experiment"), "first"], tiny),
    )
    main = {"defaults": [{"preset": "full"}], "experiments": ["testbed"], "audits": []}
    for name, text in {
        "config/config.yaml": json.dumps(main),
        "config/experiment/mine.yaml": example("configuration.md", "yaml"),
        "paper.yaml": example("auditing.md", "yaml"),
        "figure2.csv": "100,45\n1000,80\n",
    }.items():
        (folder / name).write_text(text, encoding="utf-8")
    return Terminal(folder, PROJECT / "src")


ALL = dict.fromkeys(command for page in PAGES for command in commands(page))


@pytest.mark.parametrize("command", [each for each in ALL if each not in commands(FIRST_STUDY)])
def test_any_other_command_works(terminal, command):
    plugins = terminal.folder / "plugins"
    shutil.rmtree(plugins, ignore_errors=True)  # with them, each command would plan afresh
    if "plugins/" in command:
        shutil.copytree(PROJECT / "docs/examples", plugins)
    if command.startswith("regretlab verify"):
        shutil.rmtree(terminal.folder / "results", ignore_errors=True)
        terminal.enter("regretlab run results/testbed/summary.csv")
    terminal.enter(command)
