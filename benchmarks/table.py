"""A race's results as lines of Markdown."""

from statistics import geometric_mean

from benchmarks.contestant import OURS, Measurement
from benchmarks.race import Race


def header(race: Race) -> str:
    figures = "time, peak memory" + (f", {race.quality[0]}" if race.quality else "")
    columns = ["graph", "edges", OURS, *race.peers, "speed-up"]
    rule = _line(["---"] * len(columns))
    return f"\n### {race.name}\n\nEach cell: {figures}.\n\n{_line(columns)}\n{rule}"


def row(race: Race, graph: str, edges: int, results: dict[str, Measurement]) -> str:
    cells = [_cell(results[name]) if name in results else "" for name in (OURS, *race.peers)]
    ratio = speed_up(results)
    return _line([graph, f"{edges:,}", *cells, f"{ratio:.1f}×" if ratio else ""])


def speed_up(results: dict[str, Measurement]) -> float | None:
    """Over the fastest peer; None if we ran alone."""
    peers = [result.seconds for name, result in results.items() if name != OURS]
    return min(peers) / results[OURS].seconds if peers else None


def verdict(race: Race, ratios: list[float]) -> str:
    """A target is met when the geometric mean reaches it and no graph is below half of it."""
    mean = geometric_mean(ratios)
    text = f"Geometric mean {mean:.1f}×, lowest {min(ratios):.1f}×."
    if race.target is None:
        return text
    met = mean >= race.target and min(ratios) >= race.target / 2
    return f"{text} Target {race.target:g}×: {'met' if met else '**missed**'}."


def _cell(result: Measurement) -> str:
    seconds = result.seconds
    time = f"{seconds * 1000:.3g} ms" if seconds < 0.999 else f"{seconds:.3g} s"
    figures = [time + (" on one thread" if result.threads == 1 else "")]
    figures.append(f"{result.peak_bytes / 1e6:,.0f} MB")
    if result.quality is not None:
        figures.append(f"{result.quality:.4f}")
    return ", ".join(figures)


def _line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"
