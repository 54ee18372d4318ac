"""What a Python program is shown: remarks as warnings, and in Jupyter, progress and replays."""

import html
import sys
import warnings
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from extsearch.events import Building, Compiling, Event, Kept, Listener, Remark, Result, Status
from extsearch.puzzles import registry

_LONGEST_INLINE = 10_000  # moves: a longer replay would bloat the notebook


class Audience(AbstractContextManager["Audience"]):
    """Hears a run's events, or hands them to the caller's own listener.

    An interrupt or an error that ends the `with` is given a note of where the search is kept.
    """

    def __init__(self, on_event: Listener | None) -> None:
        self._listener = on_event or self._show_event
        self._kept: str | None = None
        self._line: Any = None  # of progress, under the cell

    def event(self, event: Event) -> None:
        if isinstance(event, Kept):
            self._kept = event.store
        self._listener(event)

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self.hide_progress()
        if error and self._kept and Path(self._kept).exists():  # a listener may have removed it
            error.add_note(
                f"The search is kept. To go on: list(extsearch.resume({self._kept!r})), "
                "with your own `puzzle=` or `heuristic=` if it used one."
            )

    def _show_event(self, event: Event) -> None:
        if isinstance(event, Remark):
            warnings.warn(str(event), stacklevel=1)
        elif isinstance(event, Status | Building | Compiling) and _is_in_a_kernel():
            self._show_progress(_progress_text(event))

    def hide_progress(self) -> None:
        if self._line:
            self._show_progress("")

    def _show_progress(self, text: str) -> None:
        from IPython.display import display

        if self._line:
            self._line.update({"text/plain": text}, raw=True)
        else:
            self._line = display({"text/plain": text}, raw=True, display_id=True)


def _is_in_a_kernel() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def _progress_text(event: Status | Building | Compiling) -> str:
    from extsearch.views.live import status_line
    from extsearch_storage.system import resident_bytes

    if isinstance(event, Status):
        return status_line(event, resident_bytes())
    if isinstance(event, Building):
        return f"{event.task}: {event.done / max(event.total, 1):.0%}"
    return "Compiling kernels. This happens once."


def result_html(description: dict[str, Any], result: Result) -> str | None:
    """The result over its replay, if the puzzle that a store describes has one."""
    from extsearch.views.playthrough import play_through
    from extsearch.views.replay_html import inline

    if description.get("kind") == "own heuristic":
        description = description["spec"]["puzzle"]
    is_built_in = description.get("kind") in registry.BUILT_IN and "subclass" not in description
    if not is_built_in or not result.moves or len(result.moves) > _LONGEST_INLINE:
        return None
    game = play_through(registry.rebuild(description, registry.UserCode()), result.moves)
    return f"<p>{html.escape(result.summary)}</p>{inline(game)}"
