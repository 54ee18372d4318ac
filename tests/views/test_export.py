import io

from extsearch.views.export import write_csv


def test_text_never_becomes_a_formula():
    out = io.StringIO()
    write_csv([(1, "open", 3, 1, 2, "=1+1"), (1, "open", None, None, None, "2s, g")], out)
    assert out.getvalue().splitlines()[1:] == ["1,open,3,1,2,'=1+1", '1,open,,,,"2s, g"']
