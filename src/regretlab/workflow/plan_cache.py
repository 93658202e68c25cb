"""Keeps the last plan, since making one takes longer than all else in a run with nothing to do."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from regretlab import plugins
from regretlab.files import replacing
from regretlab.sources import PACKAGE, digest, files_digest
from regretlab.study.plan import Plan, plan_from_json
from regretlab.workflow.folder import CONFIG, STATE, require_study


def cached_plan(overrides: str, before_planning: Callable[[], object] = int) -> Plan:
    stored = STATE / "plan.json"
    require_study()
    files = sorted(file for file in CONFIG.rglob("*.[yY]*[lL]") if file.is_file())
    contents = [(file, files_digest([file])) for file in files]
    width = os.environ.get("REGRETLAB_WIDTH")
    key = digest(contents, overrides, width, files_digest(PACKAGE.rglob("*.py")))
    # Plug-ins must be loaded in any case, and there is no telling what they depend on.
    reusable = not plugins.any_present()
    with suppress(OSError, ValueError, KeyError):
        kept = json.loads(stored.read_bytes())[key]
        if reusable and kept["stamps"] == _stamps(kept["plan"]["data_files"]):
            return plan_from_json(kept["plan"])

    before_planning()
    from regretlab.workflow.planning import make_plan

    plan = make_plan(CONFIG, overrides)
    text = json.dumps({key: {"plan": asdict(plan), "stamps": _stamps(plan.data_files)}})
    if reusable:
        with replacing(stored) as draft:
            draft.write_text(text)
    return plan_from_json(json.loads(text)[key]["plan"])


def _stamps(files: list[str]) -> list[list[int]]:
    stats = (Path(file).stat() for file in files)
    return [[stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns] for stat in stats]
