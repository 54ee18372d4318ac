import pytest
from click.testing import CliRunner

from tools import census


def test_the_interval_matches_a_textbook_case():
    assert census.wilson_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)


def test_a_census_goes_on_where_it_was_cut(tmp_path):
    def run(*arguments):
        return CliRunner().invoke(census.main, [*arguments, str(file), "--rules", "fixed"]).output

    file = tmp_path / "census.csv"
    assert "undecided" in run("7-9", "-t", "0")
    file.write_text(file.read_text() + "10,fixed,auto,solv")
    assert "6 deals: 3 solvable, 3 unsolvable, 0 undecided" in run("7-12", "--retry")
    assert [row["shortest"] for row in census.read_rows(file).values()] == [
        "105",
        "103",
        "",
        "",
        "96",
        "",
    ]
    assert "another --search" in run("7", "--search", "any")
