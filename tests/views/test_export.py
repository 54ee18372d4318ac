import io

from extsearch.views.export import write_csv


def test_text_never_becomes_a_formula():
    out = io.StringIO()
    write_csv([{"g": -1, "board": "=1+1"}, {"g": None, "board": "2s, g"}], ["g", "board"], out)
    assert out.getvalue() == 'g,board\n-1,\'=1+1\n,"2s, g"\n'
