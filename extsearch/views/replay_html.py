"""A replay as one HTML page that needs nothing else."""

import html
import json
from importlib.resources import files

from extsearch.views.playthrough import Playthrough


def inline(game: Playthrough) -> str:
    """For a notebook. The frame keeps the page's styles, keys and script to itself."""
    return (
        f'<iframe title="Replay" sandbox="allow-scripts" srcdoc="{html.escape(page(game))}" '
        'style="width: 100%; height: 600px; border: 0"></iframe>'
    )


def page(game: Playthrough) -> str:
    data = {
        "kind": game.kind,
        "title": game.title,
        "width": game.width,
        "start": [piece and piece._asdict() | {"red": piece.red} for piece in game.start],
        "slides": game.slides,
        "won": game.won,
        "ending": game.ending,
    }
    script_safe = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    template = files(__package__).joinpath("replay.html").read_text(encoding="utf-8")
    return template.replace("$GAME", script_safe)
