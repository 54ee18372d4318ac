"""A picture of a stored search: growth by f-layer, and the frontier's g-by-h heat map."""

from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from extsearch.errors import InputError
from extsearch.runs.inspection import Summary

_MOST_CELLS = 200  # along an axis of the heat map


def draw(summary: Summary, buckets: dict[tuple[int, int, int], int], file: Path) -> None:
    figure = Figure(figsize=(11, 4.2), layout="constrained")
    figure.suptitle(f"Position {summary.position}: {summary.status}, {summary.expanded:,} expanded")
    growth, frontier = figure.subplots(1, 2)
    _draw_growth(growth, summary)
    _draw_frontier(frontier, buckets)
    try:
        figure.savefig(file, dpi=110)
    except ValueError as error:  # an unknown file type
        raise InputError(str(error)) from None


def _blank(axes: Any, text: str) -> None:
    axes.text(0.5, 0.5, text, ha="center", va="center", transform=axes.transAxes)
    axes.set(xticks=[], yticks=[])


def _draw_growth(axes: Any, summary: Summary) -> None:
    axes.set(title="Growth by f-layer", xlabel="f", ylabel="states expanded")
    marks = [*summary.iterations, (0, summary.expanded)]
    layers = {f: end - begin for (f, begin), (_, end) in pairwise(marks) if end > begin}
    if not layers:
        return _blank(axes, "This search has no f-layers")
    colours = ["tab:blue"] * len(layers)
    if summary.iterations[-1][0] in layers and summary.status != "unsolvable":
        colours[-1] = "tab:orange"
        axes.set_xlabel("f (the orange layer is not complete)")
    axes.bar(list(layers), list(layers.values()), color=colours, log=True)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))


def _edges(values: Any) -> Any:
    cells = min(int(values.max() - values.min()) + 1, _MOST_CELLS)
    return np.linspace(values.min() - 0.5, values.max() + 0.5, cells + 1)


def _draw_frontier(axes: Any, buckets: dict[tuple[int, int, int], int]) -> None:
    axes.set(title="Frontier", xlabel="g", ylabel="h")
    if not buckets:
        return _blank(axes, "No state is open")
    _, g, h = np.array(list(buckets)).T
    bins, counts = [_edges(g), _edges(h)], list(buckets.values())
    *_, image = axes.hist2d(g, h, bins, weights=counts, norm=LogNorm(), cmin=1)
    axes.figure.colorbar(image, label="open states, with duplicates")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
