import html
import io
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace

import pytest
from rich.console import Console

from extsearch.puzzles.gaps.puzzle import Gaps
from extsearch.puzzles.tiles.puzzle import Tiles
from extsearch.views.playthrough import play_through
from extsearch.views.replay_html import page
from extsearch.views.replay_terminal import show

GAPS = play_through(Gaps("g 2s 3s / 2h 3h g / 2c 3c g / 2d 3d g"), ["2♠", "3S"])
TILES = play_through(Tiles("1 2 3 / 4 0 6 / 7 5 8"), ["5", "8"])
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
HEADLESS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run"]

# Works the controls, and notes after each step the status and where the marked piece is drawn.
DRIVER = """<style>.piece { transition: none !important }</style><script>
(async () => {
  const notes = [], find = (selector) => document.querySelector(selector);
  const cell = (element) => element && [...document.querySelectorAll(".slot")].findIndex((slot) => {
    const a = slot.getBoundingClientRect(), b = element.getBoundingClientRect();
    return a.x === b.x && a.y === b.y;
  });
  const press = (key) => document.dispatchEvent(new KeyboardEvent("keydown", { key }));
  const wait = () => new Promise((done) => setTimeout(done, 3000));
  const scrub = (value) =>
    Object.assign(find("#scrubber"), { value }).dispatchEvent(new Event("input"));
  for (const step of [
    () => {}, () => find("#step").click(), () => press("ArrowRight"), () => press("ArrowLeft"),
    () => scrub(0), () => { press(" "); press(" "); }, () => find("#play").click(),
    () => press("Home"), () => find("#play").click(),
  ]) {
    step();
    await wait();
    notes.push([find("#status").textContent, cell(find(".piece.next")), cell(find(".slot.next"))]);
  }
  document.body.textContent = `NOTES${JSON.stringify(notes)}`;
})();
</script>"""


def test_typed_moves_get_their_native_names():
    assert GAPS.slides == [("2s1", 1, 0), ("3s", 2, 1)]
    *_, last = GAPS.boards()
    assert [piece and piece.name for piece in last[:3]] == ["2s", "3s", None]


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


@pytest.mark.skipif(not CHROMIUM, reason="no chromium on PATH")
@pytest.mark.parametrize("game", [GAPS, TILES], ids=["gaps", "tiles"])
def test_the_page_in_a_browser(game, tmp_path):
    file = tmp_path / "replay.html"
    file.write_text(page(game).replace("</body>", DRIVER + "</body>"), encoding="utf-8")
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    options = [f"--user-data-dir={tmp_path / 'profile'}", "--virtual-time-budget=60000"]
    command = [CHROMIUM, *HEADLESS, *OFFLINE, *as_root, *options, "--dump-dom", file.as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    notes = json.loads(html.unescape(re.search(r"NOTES(\[.*\])", shown)[1]))

    start, half = (
        [f"Move {n} of 2: {s.move}", s.source, s.target] for n, s in enumerate(game.slides, 1)
    )
    end = ["Won in 2 moves", None, None]
    assert notes == [start, half, end, half, start, half, end, start, end]
