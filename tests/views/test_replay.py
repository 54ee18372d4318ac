import io
import re
from dataclasses import replace

from rich.console import Console

from extsearch.puzzles.gaps.deals import deal
from extsearch.puzzles.gaps.puzzle import Gaps
from extsearch.puzzles.tiles.puzzle import Tiles
from extsearch.views.playthrough import play_through
from extsearch.views.replay_html import page
from extsearch.views.replay_terminal import show

GAPS = play_through(Gaps("g 2s 3s / 2h 3h g / 2c 3c g / 2d 3d g"), ["2♠", "3S"])
TILES = play_through(Tiles("1 2 3 / 4 0 6 / 7 5 8"), ["5", "8"])


def test_typed_moves_get_their_native_names():
    assert [slide[:3] for slide in GAPS.slides] == [("2s1", 1, 0), ("3s", 2, 1)]
    *_, last = GAPS.boards()
    assert [piece and piece.name for piece in last[:3]] == ["2s", "3s", None]


def test_a_moon_board_keeps_its_aces_and_fits_a_terminal():
    puzzle = Gaps(deal(1, game="blue-moon"))
    game = play_through(puzzle, [name for name, _, _ in puzzle.successors(puzzle.start)][:1])
    assert (game.title, game.width, game.start[14].face) == ("Blue Moon or Red Moon", 14, "A")
    screen = io.StringIO()
    show(game, Console(file=screen, force_terminal=True, width=80, _environ={}), delay=0)
    assert all(piece.face + piece.suit in screen.getvalue() for piece in game.start if piece)


def test_the_terminal_animation_redraws_in_place():
    screen = io.StringIO()
    show(GAPS, Console(file=screen, force_terminal=True, width=80, _environ={}), delay=0)
    text = screen.getvalue()
    assert text.index("Move 1 of 2: 2s1") < text.index("[ 3♠]") < text.index("Won in 2 moves")
    assert "\x1b[1A" in text  # cursor up


def test_the_page_is_self_contained_and_keeps_text_as_text():
    text = page(replace(TILES, title="</script><b>"))
    assert "</script><b>" not in text
    assert not re.search(r"https?:|src=|url\(|@import", text)
