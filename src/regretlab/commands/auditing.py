"""`regretlab audit`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from tqdm.contrib import DummyTqdmFile

from regretlab import plugins
from regretlab.audit.auditing import print_audit
from regretlab.progress import progress_bar
from regretlab.workflow.costs import audit_work, total_steps


def audit(file: Path, only: str | None) -> None:
    plugins.load_all()
    steps = total_steps(audit_work(file, only))
    above_the_bar: Any = DummyTqdmFile(sys.stdout)
    with progress_bar(steps) as progress, redirect_stdout(above_the_bar):
        print_audit(file, only, progress)
