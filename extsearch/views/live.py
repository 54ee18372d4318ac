"""One line of live progress on a terminal."""

from humanfriendly import format_size
from rich.console import Console, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from extsearch.events import Building, Status
from extsearch_storage.system import resident_bytes


def status_line(status: Status, memory: int) -> str:
    parts = [
        f"position {status.position}",
        status.f is not None and f"f={status.f}",
        f"{status.expanded:,} states",
        f"{status.expanded / status.seconds:,.0f}/s",
        f"RAM {format_size(memory)}",
        f"disk {format_size(status.disk_bytes)}",
        status.seconds_left is not None and f"{max(status.seconds_left, 0):.0f} s left",
    ]
    return "  ".join(part for part in parts if part)


class LiveProgress:
    def __init__(self) -> None:
        self._live = Live(
            console=Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )

    def show(self, event: Status | Building) -> None:
        self._live.update(self._render(event))
        self._live.start()
        self._live.refresh()

    def hide(self) -> None:
        self._live.stop()

    def _render(self, event: Status | Building) -> RenderableType:
        if isinstance(event, Status):
            line = status_line(event, resident_bytes())
            return Text(line, style="dim", no_wrap=True, overflow="ellipsis")
        row = Table.grid(padding=(0, 1))
        bar = ProgressBar(event.total, event.done, width=30)
        row.add_row(Text(event.task), bar, f"{event.done / max(event.total, 1):.0%}")
        return row
