"""Where the Snakefile, its rules and profiles, the templates and the shipped config are."""

from regretlab.sources import PACKAGE

IS_CHECKOUT = not (PACKAGE / "shipped/workflow").is_dir()
PROJECT = PACKAGE.parents[1] if IS_CHECKOUT else PACKAGE / "shipped"
