import html
import json
import re

import numpy as np
import pandas as pd
import pytest

from regretlab.analysis.comparisons import standings
from regretlab.config.schema import FIGURES, STOPPING_FIGURES
from regretlab.plan.experiments import Quantity
from regretlab.plan.planning import make_plan
from regretlab.report import findings, wording

HOSTILE = r'=1+1 <script>x</script> #panic("x") $\frac$ ${oc.env:HOME} _a_ @b'


@pytest.fixture(scope="module")
def page(checkout):
    """Odd shapes and hostile text, with every figure."""
    rest = {"question": HOSTILE, "seeds": [0], "runs": 30}
    experiments = {
        "odd": {
            "title": HOSTILE,
            "problems": [
                {
                    "label": HOSTILE,
                    "family": "gaussian",
                    "means": [0, 1],
                    "sd": [0.5, 2],
                    "names": [HOSTILE, "b"],
                },
                "testbed",
            ],
            "policies": [{"label": HOSTILE, "name": "ucb1"}, "epsilon_greedy"],
            "sweep": {"epsilon": [0, 0.5], "step_size": [None, 0.5]},
            "horizon": 30,
        },
        "wide": {
            "problems": [{"family": "bernoulli", "best": 0.5}],
            "policies": ["ucb1"],
            "sweep": {"arms": [2, 3], "gap": [0, 0.1, 0.2]},
            "horizon": 9,
            "scouts": False,
            "figures": [],
        },
        "flat": {
            "problems": [{"family": "bernoulli", "means": [1]}],
            "policies": ["thompson"],
            "horizon": 1,
        },
    }
    for name, experiment in experiments.items():
        (checkout / f"config/experiment/{name}.yaml").write_text(json.dumps(experiment | rest))
    done = checkout.attempt("--config", "set=experiments=[odd,wide,flat] audits=[]")
    assert done.returncode == 0, done.stdout
    assert "Warning" not in done.stdout
    return (checkout / "report/report.html").read_text(encoding="utf-8")


def test_every_figure_is_in_the_page_and_nothing_is_fetched(checkout, page):
    drawn = {file.stem for file in (checkout / "results/odd/figures").iterdir()}
    assert drawn == set(FIGURES) - set(STOPPING_FIGURES)
    assert page.count("<figcaption") == len(list((checkout / "results").rglob("*.svg")))
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    assert 'name="viewport"' in page
    assert (checkout / "report/report.pdf").read_bytes().startswith(b"%PDF")


def test_problems_with_different_numbers_of_arms_share_a_table(checkout, page):
    runs = pd.read_parquet(checkout / "results/wide/runs.parquet")
    assert (runs.filter(like="pulls_").sum(axis=1) == 9).all()
    assert runs.pulls_2.isna().mean() == 0.5


def test_users_text_stays_text(checkout, page):
    assert page.count("<script") == 1  # our own
    assert html.unescape(page).count(HOSTILE) > 5
    summary = pd.read_csv(checkout / "results/odd/summary.csv")
    assert summary.policy[0] == "'" + HOSTILE


def test_the_set_up_gives_the_arms_and_what_a_policy_is_told(checkout, page):
    text = html.unescape(page)
    assert "sd = [0.5, 2]" in text
    assert "It is told the range of the rewards." in text
    assert re.search(rf"{re.escape(HOSTILE)}</td>\s*<td[^>]*>0<", text)
    arms = pd.read_parquet(checkout / "results/odd/arms.parquet")
    assert list(arms.name[:3]) == [HOSTILE, "b", "0"]
    trace = pd.read_csv(checkout / "results/odd/figures/trace.csv")
    assert set(trace.name) == {"'" + HOSTILE, "b"}


def test_the_caption_says_why_a_bound_is_missing(page):
    text = html.unescape(page)
    assert "Auer's Theorem 1 is not drawn: it needs rewards between 0 and 1." in text
    assert (
        "on “Testbed”: the gaps differ from run to run." in text
        or "for “Testbed”: the gaps" in text
    )


def test_the_prose_gives_the_tables_numbers(checkout, page):
    for row in pd.read_parquet(checkout / "results/odd/summary.parquet").itertuples():
        assert wording.estimate(row, "regret") in page


def test_the_listed_config_gives_the_same_cells(checkout, page):
    listing = re.findall(r"<pre><code>(.*?)</code></pre>", page, re.DOTALL)[0]
    again = html.unescape(listing.replace("<br>", "\n"))
    (checkout / "config/experiment/again.yaml").write_text(again, encoding="utf-8")
    experiments = make_plan(checkout / "config").experiments
    assert [c.key for c in experiments["again"].cells] == [c.key for c in experiments["odd"].cells]


@pytest.mark.parametrize(
    ("values", "text"),
    [
        ((2.53e-5, 1.96e-5, 3.2e-5), "1 in 40,000 (1 in 51,000 to 1 in 31,000)"),
        ((1e-6, 0, 7e-6), "1 in 1,000,000 (at most 1 in 140,000)"),
        ((0.25, 0.2, 0.3), "25.0% (20.0 to 30.0)"),
    ],
)
def test_a_small_chance_reads_as_one_in_so_many(values, text):
    row = pd.Series(values, ["stuck", "stuck_low", "stuck_high"])
    assert wording.chance(row, "stuck") == text


def test_the_report_gives_stuck_runs_and_says_which_means_are_plain(checkout, page):
    summary = pd.read_parquet(checkout / "results/odd/summary.parquet").query("stuck > 0")
    assert len(summary)
    for row in summary.itertuples():
        assert wording.chance(row, "stuck") in page
    assert page.count("every mean is a plain sample mean") == 1
    assert "Plain sample means." in (checkout / "results/wide/summary.tex").read_text()


def ranking(compared=slice(None), **means):
    noise = np.random.default_rng(0).normal(size=(len(means), 400))
    regrets = dict(zip(means, np.array([*means.values()])[:, None] + noise, strict=True))
    pairs, ranks = standings(regrets)
    summary = pd.DataFrame({"policy": [*means], "regret": [r.mean() for r in regrets.values()]})
    summary = summary.assign(
        regret_low=summary.regret - 0.1,
        regret_high=summary.regret + 0.1,
        rank=summary.policy.map(ranks),
        horizon=10,
        runs=400,
    )
    return " ".join(
        findings.ranking(findings.Ranked(summary, pd.DataFrame(pairs)[compared], Quantity()))
    )


def test_the_finding_follows_the_data():
    assert re.match("“b” does best.*Next comes “c”, which loses", ranking(a=30, b=10, c=20))
    level = ranking(a=10, b=10, c=20, d=20)
    assert "does best" not in level
    assert re.match("The data cannot separate “[ab]”.*clearly behind is “[cd]”", level)


def test_the_finding_says_nothing_of_a_pair_that_was_not_compared():
    assert "Next comes" in ranking(a=10, b=20, c=30)
    assert "Next comes" not in ranking(slice(2, 3), a=10, b=20, c=30)


@pytest.mark.parametrize(
    ("value", "margin", "text"),
    [(39.512, 1.1, "39.5"), (1234.56, 30, "1,235"), (-0.0004, 0.5, "0.00"), (0, 0, "0")],
)
def test_numbers_stop_where_their_precision_does(value, margin, text):
    assert wording.number(value, margin) == text
