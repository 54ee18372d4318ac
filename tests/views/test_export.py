import csv
import io

from extsearch.views.export import write_csv


def test_text_never_becomes_a_formula():
    out = io.StringIO()
    write_csv([(1, "open", 3, 1, 2, "=1+1"), (1, "open", None, None, None, "2s, g")], out)
    assert out.getvalue().splitlines()[1:] == ["1,open,3,1,2,'=1+1", '1,open,,,,"2s, g"']


def test_any_text_is_read_back_by_the_csv_module():
    boards, out = ['("a", "b")', "two\nlines", "a\rb", '"', "plain"], io.StringIO(newline="")
    write_csv([(1, "open", 3, 1, 2, board) for board in boards], out)
    out.seek(0)
    assert [row["board"] for row in csv.DictReader(out)] == boards
