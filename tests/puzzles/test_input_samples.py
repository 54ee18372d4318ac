import csv
from pathlib import Path

import pytest

from extsearch import InputError, solve_all
from extsearch.puzzles.files import positions_in
from extsearch.puzzles.registry import built_in

INPUTS = Path(__file__).parents[1] / "data" / "inputs"
SAMPLES = list(csv.DictReader((INPUTS / "expected.tsv").read_text().splitlines(), delimiter="\t"))


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample["file"])
def test_samples_give_their_results(sample):
    kind, *goal = sample["arguments"].split(" --goal ")
    options = {"rules": "standard", "goal": goal[0] if goal else "ordered", "size": None}
    items = list(positions_in([INPUTS / sample["file"]], built_in(kind).reader(options)))
    errors = [str(item) for item in items if isinstance(item, InputError)]
    results = solve_all([item for item in items if not isinstance(item, InputError)])
    outcomes = [str(len(r.moves)) if r.verdict == "solved" else r.verdict for r in results]
    assert outcomes == sample["results"].split()
    assert len(errors) == (sample["exit"] == "2")
    assert all(sample["the error must name"] in error for error in errors)
