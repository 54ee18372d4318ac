import csv
import io
import json

import pytest
from click.testing import CliRunner

from extsearch.cli import main

HARD, WORST = "2 8 1 4 6 3 0 7 5", "5 6 7 4 0 8 3 2 1"


@pytest.fixture
def compare(tmp_path):
    def run(boards, *options):
        (tmp_path / "boards").write_text("\n".join(boards))
        arguments = ["compare", str(tmp_path / "boards"), "--goal", "spiral", *options]
        return CliRunner().invoke(main, arguments, catch_exceptions=False)

    return run


def test_json_has_all_eight_searches(compare):
    done = compare([WORST], "--json")
    searches = json.loads(done.stdout)["searches"]
    assert done.exit_code == 0
    assert [search["length"] for search in searches[1:7]] == [30] * 6
    for search in searches:
        assert len(search["moves"]) == search["length"]
        assert search["shortest"] == (search["length"] == 30)
        if "Manhattan" in search["search"] or "misplaced" in search["search"]:
            assert search["heuristic_ns"] > 0
            assert 0 < search["heuristic_share"] <= 1
        else:
            assert search["heuristic_ns"] is search["heuristic_share"] is None
    uniform, misplaced, manhattan = (search["expanded"] for search in searches[4:7])
    assert uniform > misplaced > manhattan


def test_the_table_marks_long_solutions_and_cut_offs(compare):
    lines = compare([HARD], "--depth", "11").stdout.splitlines()
    deep, bounded, deepening = lines[6:9]
    assert deep.endswith("not shortest")
    assert bounded.endswith("cut off: there is no solution within the depth bound of 11")
    assert deepening.split()[-3:] == ["12", "-", "-"]
    assert lines[-2].endswith("  7 6 4 2 8 1 3 4 2 8 1 2")


def test_csv_goes_on_past_bad_and_unsolvable_boards(compare):
    done = compare([HARD, "", "1 1 3 8 0 4 7 6 5", "", "2 1 3 8 0 4 7 6 5"], "--csv")
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    verdicts = [(row["position"], row["verdict"]) for row in rows]
    assert verdicts == [("1", "solved")] * 8 + [("3", "unsolvable")] * 8
    assert len(rows[3]["moves"].split()) == 12
    assert "position 2" in done.stderr
    assert "parity" in done.stderr
    assert done.exit_code == 2


def test_a_board_that_no_search_decides_is_aborted(compare):
    done = compare([WORST], "-t", "0")
    assert done.stdout.count("cut off: out of time") == 8
    assert done.exit_code == 3
