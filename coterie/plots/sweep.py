"""Heat maps of a sweep over (α, β): one for each algorithm and measure."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.patches import Rectangle

from coterie.arrays import Floats
from coterie.graph.model import Graph
from coterie.plots.palette import MUTED, PAPER, VERMILION
from coterie.plots.slide import HEIGHT, Box, Slide, ink_on
from coterie.plots.text import algorithm_title, name_of, size_of, spoken
from coterie.results.model import Result
from coterie.specs.algorithms import ALGORITHMS

Document = dict[str, Any]

_TITLES = {"modularity": "Modularity", "nmi": "NMI"}
_COLOURS = colormaps["viridis"]
_MOST_COLUMNS, _ROW_HEIGHT = 4, 208
# A cell this wide has room for its value.
_ROOMY_CELL = 24


class _Run(NamedTuple):
    """One algorithm's part of the sweep."""

    cells: list[Document]
    baseline: Document
    best: Document


def paint(result: Result, graph: Graph) -> Slide:
    summary = result.summary
    runs, measures = _runs_of(summary), list(_TITLES)[: 2 if summary["labels"] else 1]
    maps, rows, columns = _arrange(runs, measures)
    alpha, beta = map(spoken, summary["functions"])
    titles = " and ".join(_TITLES[measure] for measure in measures)
    slide = Slide(
        f"{titles} over the mixes of two affinities",
        f"{size_of(graph)}  ·  α × {alpha} + β × {beta}",
        HEIGHT + _ROW_HEIGHT * max(rows - 2, 0),
    )
    scales = {measure: _scale_of(summary["cells"], measure) for measure in measures}
    body = slide.body.inset(left=150, right=150) if len(maps) == 1 else slide.body
    cells = body.inset(right=76).grid(rows, columns)
    for place, (run, measure) in maps.items():
        _draw_map(slide, cells[place], summary, run, measure, scales[measure])
    _draw_scales(
        slide, Box(body.right - 60, body.top - 2 * _ROW_HEIGHT, body.right, body.top), scales
    )
    slide.caption(
        "The best cell is framed. The baseline is the algorithm on its default input.",
        "NMI needs a job with labels." if len(measures) == 1 else "",
        "An empty cell has no value."
        if any(_value(c, "modularity") is None for c in summary["cells"])
        else "",
    )
    return slide


def _runs_of(summary: Document) -> list[_Run]:
    each = len(summary["cells"]) // len(summary["best"])
    return [
        _Run(summary["cells"][number * each : (number + 1) * each], baseline, best)
        for number, (baseline, best) in enumerate(
            zip(summary["baseline"], summary["best"], strict=True)
        )
    ]


def _arrange(runs: list[_Run], measures: list[str]) -> tuple[dict[int, tuple[_Run, str]], int, int]:
    """The map for each place of a grid, and its rows and columns. NMI goes under modularity."""
    if len(runs) == 1:
        return dict(enumerate((runs[0], measure) for measure in measures)), 1, len(measures)
    bands = -(-len(runs) // _MOST_COLUMNS)
    columns, maps = -(-len(runs) // bands), {}
    for number, run in enumerate(runs):
        band, column = divmod(number, columns)
        for row, measure in enumerate(measures, band * len(measures)):
            maps[row * columns + column] = run, measure
    return maps, bands * len(measures), columns


def _value(cell: Document, measure: str) -> float | None:
    return cell["metrics"][measure] if cell["metrics"] else None


def _scale_of(cells: list[Document], measure: str) -> Normalize:
    """One scale for all algorithms, and never so narrow that rounding shows as a difference."""
    values = [value for cell in cells if (value := _value(cell, measure)) is not None] or [1.0]
    return Normalize(min(*values, max(values) - 0.01), max(values))


def _draw_scales(slide: Slide, box: Box, scales: dict[str, Normalize]) -> None:
    for (measure, scale), cell in zip(scales.items(), box.grid(len(scales), 1), strict=True):
        slide.write(cell.left - 6, cell.top - 8, _TITLES[measure], 10.5)
        bar = slide.chart(cell.inset(bottom=36, right=48, top=24))
        colours = ScalarMappable(scale, _COLOURS)
        slide.figure.colorbar(colours, bar, format="{x:.3f}").outline.set_linewidth(0)


def _draw_map(
    slide: Slide, cell: Box, summary: Document, run: _Run, measure: str, scale: Normalize
) -> None:
    step, box = summary["step"], cell.inset(left=42, bottom=36, right=12, top=24)
    width, height = box.size
    box = box.inset(right=max(width - 1.45 * height, 0), bottom=max(height - 1.3 * width, 0))

    functions = summary["functions"]
    places = np.array([_steps_to(mix, functions, step) for mix in run.cells])
    count = places.max() + 1
    values = np.full((count, count), np.nan)
    values[tuple(places.T)] = [_value(mix, measure) for mix in run.cells]
    _draw_cells(slide, box, values, step, scale)
    if best := run.best[measure]:
        _frame(
            slide, box[:2] + box.size / count * _steps_to(best, functions, step), box.size / count
        )
    title = name_of(_title_of(run.best["algorithm"]), 11, 0.86 * (cell.size[0] - 20))
    slide.write(cell.left, cell.top - 8, title, 11, weight="bold")
    _write_scores(slide, box, run, measure, functions)


def _steps_to(cell: Document, functions: list[str], step: float) -> list[int]:
    return [round(cell["weights"][name] / step) for name in functions]


def _draw_cells(slide: Slide, box: Box, values: Floats, step: float, scale: Normalize) -> None:
    count = len(values)
    chart, borders = slide.chart(box), step * (np.arange(count + 1) - 0.5)
    style: Document = (
        {"edgecolors": PAPER, "linewidth": 0.5} if count <= 21 else {"rasterized": True}
    )
    chart.pcolormesh(borders, borders, values.T, norm=scale, cmap=_COLOURS, **style)
    ticks = step * np.arange(0, count, -(-(count - 1) // 5))
    chart.set(xticks=ticks, yticks=ticks)
    chart.set_xlabel("α", labelpad=1)
    chart.set_ylabel("β", rotation=0, labelpad=7, va="center")

    pitch = box.size / count
    if pitch.min() >= _ROOMY_CELL:
        for place in np.argwhere(np.isfinite(values)):
            value, (x, y) = values[tuple(place)], box[:2] + pitch * (place + 0.5)
            ink = ink_on(_COLOURS(scale(value)))
            slide.write(x, y, f"{value:.2f}", min(0.29 * pitch[0], 12), ha="center", color=ink)


def _frame(slide: Slide, corner: Floats, size: Floats) -> None:
    for colour, width in (PAPER, 4.5), (VERMILION, 2.5):
        frame = Rectangle(
            tuple(corner), size[0], size[1], fill=False, color=colour, linewidth=width
        )
        slide.sheet.add_artist(frame)


def _title_of(algorithm: Document) -> str:
    """Its name, with the values that tell it from the same algorithm under its defaults."""
    defaults = ALGORITHMS[algorithm["name"]](name=algorithm["name"]).model_dump()
    changes = [
        f"{spoken(option)} {'given' if isinstance(value, dict) else value}"
        for option, value in algorithm.items()
        if value != defaults[option]
    ]
    return ", ".join([algorithm_title(algorithm["name"]), *changes])


def _write_scores(slide: Slide, box: Box, run: _Run, measure: str, functions: list[str]) -> None:
    """In the corner that the triangle of cells leaves free."""
    size = float(np.clip(box.size[0] / 22, 8, 13))
    lines = [(_TITLES[measure], MUTED)]
    if best := run.best[measure]:
        alpha, beta = (best["weights"][name] for name in functions)
        lines += [(f"best {_value(best, measure):.3f}", VERMILION)]
        lines += [(f"α {alpha:g}, β {beta:g}", VERMILION)]
    if (baseline := _value(run.baseline, measure)) is not None:
        lines += [(f"baseline {baseline:.3f}", MUTED)]
    for row, (line, colour) in enumerate(lines):
        slide.write(
            box.right, box.top - size * (0.5 + 1.35 * row), line, size, ha="right", color=colour
        )
