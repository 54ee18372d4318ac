import io
import os

import pytest

from extsearch.errors import InputError
from extsearch.puzzles.notation.text import read_lines


class Endless(io.RawIOBase):
    def __init__(self, byte):
        self.byte, self.given = byte, 0

    def readable(self):
        return True

    def readinto(self, buffer):
        buffer[:] = self.byte * len(buffer)
        self.given += len(buffer)
        return len(buffer)


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\u2028"])
def test_line_ends_and_byte_order_mark(mark, end):
    stream = io.BytesIO((mark + end.join(["4♥", "", "b"])).encode())
    assert list(read_lines(stream)) == ["4♥", "", "b"]
    assert not stream.closed


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32"])
def test_wide_encodings_are_refused(encoding):
    with pytest.raises(InputError, match=r"line 1: .*save it as UTF-8"):
        list(read_lines(io.BytesIO("4h 3h\n".encode(encoding))))


@pytest.mark.parametrize(("byte", "cause"), [(b"\0", "binary"), (b"4", "longer than")])
def test_an_endless_line_is_refused_early(byte, cause):
    source = Endless(byte)
    with pytest.raises(InputError, match=cause):
        list(read_lines(io.BufferedReader(source)))
    assert source.given < 200_000


def test_a_line_is_given_while_the_pipe_is_open():
    out, into = os.pipe()
    with os.fdopen(out, "rb") as stream, os.fdopen(into, "wb", buffering=0) as writer:
        lines = read_lines(stream)
        for line in ("a", "b"):
            writer.write(f"{line}\r\n".encode())
            assert next(lines) == line
