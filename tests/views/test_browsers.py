"""The replay page in real browsers: on a phone's width, in forced colours, and with no network."""

import json
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

import extsearch
from extsearch.views.playthrough import play_through
from extsearch.views.replay_html import page

PHONE = 320  # pixels
DRIVER = Path(__file__).with_name("drive_replay.js").read_text()
CHROMIUM_OPTIONS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    *("--host-resolver-rules=MAP * ~NOTFOUND", "--force-high-contrast", "--enable-logging=stderr"),
]
FIREFOX_PREFERENCES = {
    "devtools.console.stdout.content": True,
    "browser.display.document_color_use": 2,  # forced colours
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.normandy.enabled": False,
    "browser.aboutwelcome.enabled": False,
    "browser.region.network.url": "",
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
}


def installed(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"no {names[0]}")


def chromium(profile):
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    program = installed("chromium", "chromium-browser")
    return [program, *CHROMIUM_OPTIONS, *as_root, f"--user-data-dir={profile}"]


def firefox(profile):
    lines = (f"user_pref({json.dumps(pair)[1:-1]});\n" for pair in FIREFOX_PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    return [installed("firefox", "firefox-esr"), "--headless", "--no-remote", "--profile", profile]


def notes_on(game, browser, folder):
    driver = f"<style>.piece {{ transition: none }}</style><script>{DRIVER}</script></body>"
    (folder / "replay.html").write_text(page(game).replace("</body>", driver), encoding="utf-8")
    phone = folder / "phone.html"
    phone.write_text(f'<iframe src="replay.html" width="{PHONE}" height="700"></iframe>')
    (profile := folder / "profile").mkdir()
    with subprocess.Popen(
        [*browser(profile), phone.as_uri()],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            found = next(filter(None, (re.search("NOTES(.*)END", line) for line in process.stdout)))
        finally:
            os.killpg(process.pid, signal.SIGKILL)
    return json.loads(found[1].replace('\\"', '"'))


def wandering(puzzle, moves):
    """A game of so many legal moves, or as many as there are."""
    names, state = [], puzzle.start
    while len(names) < moves and (steps := list(puzzle.successors(state))):
        name, state, _ = steps[len(names) % len(steps)]
        names.append(name)
    return play_through(puzzle, names)


@pytest.mark.parametrize(
    "browser, puzzle",
    [
        (chromium, extsearch.Gaps(extsearch.deal(5))),
        (chromium, extsearch.Tiles("1 2 3 / 4 0 6 / 7 5 8")),
        (firefox, extsearch.Gaps(extsearch.deal(1, game="blue-moon"))),
    ],
    ids=["chromium-gaps", "chromium-tiles", "firefox-moon"],
)
def test_the_page(browser, puzzle, tmp_path):
    game = wandering(puzzle, 60)
    slides, total = game.slides, len(game.slides)

    def after(done):
        last = slides[done - 1] if done else None
        if done == total:
            return [f"#{done}", game.ending, last.target, None, None]
        made = f"Move {done} of {total}: {last.move}" if last else "Start"
        move, source, target, _ = slides[done]
        return [f"#{done}", f"{made} Next: {move}", last and last.target, source, target]

    notes = notes_on(game, browser, tmp_path)
    opening, *steps = notes.pop("steps")
    assert opening == ["", *after(0)[1:]]
    assert steps == [after(done) for done in (1, 2, 1, 0, 1, 7, 0, total, 0, 5, total)]
    assert notes.pop("rankPixels") >= 12
    assert notes.pop("width") <= PHONE
    assert notes == {
        "buttonGetsSpace": True,
        "listStays": True,
        "layouts": 1,
        "forcedColours": True,
        "outlines": ["dotted", "solid", "none"],
    }
