"""The keys of config.yaml and of an experiment file."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, field_validator

from regretlab import limits
from regretlab.errors import suggest
from regretlab.settings import Settings
from regretlab.study.plan import FIGURES


def _distinct(values: list[Any]) -> list[Any]:
    seen: set[object] = set()
    for value in values:
        mark = value if isinstance(value, int | float) else repr(value)
        if mark in seen:
            raise ValueError(f"lists {value!r} twice")
        seen.add(mark)
    return values


_LISTED = Field(min_length=1), AfterValidator(_distinct)
Horizon = Annotated[int, Field(ge=1, le=limits.MOST_STEPS)]
Runs = Annotated[int, Field(ge=2, le=limits.MOST_RUNS)]
Seeds = Annotated[list[Annotated[int, Field(ge=0, le=limits.LARGEST_SEED)]], *_LISTED]
Values = Annotated[list[Any], *_LISTED]
Style = Literal["screen", "paper"]


class Sizes(Settings):
    """Each, where given, replaces that of every experiment."""

    horizon: Horizon | None = None
    seeds: Seeds | None = None
    runs: Runs | None = None


class Preset(Sizes):
    audits: list[str] | None = None
    style: Style | None = None


class StudyFile(Preset):
    experiments: Annotated[list[str], *_LISTED]
    preset: Preset = Preset()
    problem: dict[str, Any] = Field({})
    policy: dict[str, Any] = Field({})
    schedule: dict[str, Any] = Field({})
    experiment: dict[str, Any] = Field({})


class Grids(Settings):
    sweep: dict[str, Values] = Field({})


class Labels(Settings):
    step: str | None = None
    reward: str | None = None
    optimal: str | None = None
    regret: str | None = None
    sweep: str | None = None


class ExperimentFile(Grids):
    title: str = ""
    question: str
    problems: Values
    policies: Values
    horizon: Horizon
    seeds: Seeds
    runs: Runs
    tuning_seeds: Seeds | None = None
    figures: Annotated[list[str], *_LISTED] | None = None
    style: Style = "screen"
    labels: Labels = Labels()

    @field_validator("figures")
    @classmethod
    def _check_figures(cls, names: list[str] | None) -> list[str] | None:
        for name in names or ():
            if name not in FIGURES:
                raise ValueError(f"unknown figure {name!r}; {suggest(name, FIGURES)}")
        return names
