from click.testing import CliRunner

from tools import published

LAYERS = "# A comment\nn\tlayers\n2\t1 1\n3\t1 2 2 1\n4\t1 3 6 11 4\n"


def test_a_run_goes_on_from_its_log_and_reports_a_difference(tmp_path):
    def run(last):
        arguments = ["--log", log, tmp_path, "pancake", "--last", last]
        return CliRunner().invoke(published.main, [*map(str, arguments)])

    log = tmp_path / "log.jsonl"
    (tmp_path / "pancake_layers.tsv").write_text(LAYERS)
    first = run(3)
    assert first.exit_code == 0 and "2 equal;" in first.output
    log.write_text(log.read_text() + '["pancake --by-depth 1 2 3 4", {"by')
    second = run(4)
    assert second.exit_code == 1 and "| 1 3 6 11 4 | 1 3 6 11 3 | DIFFERENT |" in second.output
    assert len(log.read_text().splitlines()) == 3
